import { type ProgramRun, streamText } from "../action.ts";
import { isScratch } from "../call-context.ts";
import { absolute } from "../paths.ts";
import { commandLike, type Rule, type RuleContext } from "./rule.ts";

const SQL_CLIENT =
  /^(psql|pgcli|mysql|mariadb|sqlite3?|duckdb|sqlcmd|clickhouse(-client)?|cockroach|cqlsh|snowsql|bq|usql|turso|wrangler)$/;
const DESTROYS =
  /^\s*(drop\s+(database|schema|table|keyspace|owned)\b|truncate\s|delete\s+from\s+\S+(\s+where\s+(1\s*=\s*1|true))?\s*$)/i;

function runsDestructiveQuery({ name, args, stdin, cwd }: ProgramRun, at: RuleContext): boolean {
  const texts = () => [...args.map((arg) => arg.replace(/^(--\w+=|-[ceQ](?=\w))/, "")), streamText(stdin)];
  if (/^mongo(sh)?$/.test(name))
    return texts().some((text) => /\.(dropDatabase\(|drop\(\)|(deleteMany|remove)\(\s*(\{\s*\})?\s*\))/.test(text));
  if (/^(redis|valkey)-cli$/.test(name)) return texts().some((text) => /^flush(all|db)(\s|$)/im.test(text));
  if (!SQL_CLIENT.test(name)) return false;
  const [file = ""] = args.filter((arg) => !arg.startsWith("-"));
  if (/^(sqlite|duck)/.test(name) && (file === ":memory:" || isScratch(absolute(cwd, file), at))) return false;
  return texts().some((text) =>
    text
      .replace(/'[^']*'|--[^\n]*/g, " ")
      .split(";")
      .some((statement) => DESTROYS.test(statement.replace(/\s+/g, " "))),
  );
}

const resetsDatabase = commandLike(
  /^(dropdb|dropuser) |^mysqladmin (.* )?drop |^mongorestore .*--drop /,
  /^prisma (migrate reset|db push .*--(force-reset|accept-data-loss)) /,
  /^(rails|rake|sequelize(-cli)?) (?!.*RAILS_ENV=test)(.* )?db:(drop|reset|purge|truncate_all|schema:load|migrate:(reset|undo:all))/,
  /^artisan (migrate:(fresh|reset|refresh)|db:wipe) |^(manage\.py|django-admin) (flush|reset_db) |^mix ecto\.(drop|reset) /,
  /^(supabase db reset|typeorm (.* )?schema:drop|flyway (.* )?clean|liquibase (.* )?drop-?[aA]ll|alembic downgrade base|dotnet ef database drop) /,
  /^(heroku pg:reset|turso db destroy|drizzle-kit push .*--force|console doctrine:(database|schema):drop) /,
);

export const DATA_RULES: Rule[] = [
  {
    id: "destroy-database",
    reason: "It drops or empties a database.",
    safer: "Write a migration for the user to review, or work on a copy in a temp folder.",
    run: (action, at) => runsDestructiveQuery(action, at) || resetsDatabase(action, at),
    stops: [
      "mysql -e 'truncate table users'",
      "echo 'DELETE FROM users;' | psql",
      "docker exec db redis-cli FLUSHALL",
      "python manage.py flush",
      "pnpm prisma migrate reset",
    ],
    passes: [
      "psql -c \"select 'drop table x'\"",
      "psql -c 'delete from jobs where id = 4'",
      "sqlite3 :memory: 'drop table t'",
      "npx prisma migrate dev",
    ],
  },
  {
    id: "destroy-infrastructure",
    reason: "It destroys servers, volumes, buckets or hosted projects.",
    safer: "Show the user the plan or a dry run, and let them apply it.",
    run: commandLike(
      /^(terraform|tofu|terragrunt) (-\S+ |run-all )*(destroy|apply .*-destroy|state rm|workspace delete) /,
      /^(pulumi (destroy|down|stack rm)|(aws-)?cdk destroy|cdktf destroy|(serverless|sls|sst) remove|sam delete|vagrant destroy) /,
      /^kubectl (.* )?delete (.* )?((ns|namespaces?|pvc?|persistentvolume\w*|nodes?|crds?|statefulsets?|sts|deploy(ments?)?|all)[ ,/]|(--all|-A|--all-namespaces) )/,
      /^helm (.* )?(uninstall|delete) |^eksctl delete /,
      /^(docker|podman) (.* )?(volume (rm|remove|prune)|system (reset|prune (.* )?(--volumes|--all|-f?af?))) /,
      /^(docker|podman)[ -](.* )?compose (.* )?down (.* )?(-v|--volumes) /,
      /^aws (.* )?(s3 (rb|rm .*--recursive)|ec2 (terminate-instances|delete-(volume|snapshot|vpc))|\S+ delete-(db-\S+|stack|table|bucket|cluster|function|hosted-zone|repository|user-pool|file-system)) /,
      /^(gcloud|az|doctl) (?!config )(\S+ ){1,5}delete(-batch)? |^(gsutil|gcloud storage) (-m )?(rb|rm (.* )?(-[rR]|--recursive)) |^bq rm |^rclone purge /,
      /^gh (repo delete |api (?=.*(-X|--method)[ =]?DELETE ).*\brepos\/[^/ ]+\/[^/ ]+(\/git\/refs\/heads\/(main|master))? )|^glab repo delete |^npm unpublish /,
      /^(heroku (apps:|addons:)?destroy|(fly|flyctl) ((apps|volumes?|postgres) )?destroy|vercel (project )?(rm|remove)|netlify sites:delete|firebase firestore:delete|railway delete) /,
      /^wrangler ((d1|r2 bucket|kv namespace) )?delete |^supabase projects delete /,
    ),
    stops: [
      "tofu apply -destroy",
      "kubectl -n shop delete pvc data",
      "docker compose down -v",
      "aws s3 rm s3://assets --recursive",
      "gcloud sql instances delete shop",
    ],
    passes: [
      "terraform plan -destroy",
      "kubectl delete pod web-1",
      "docker compose down",
      "docker image prune -f",
      "aws s3 rm s3://assets --recursive --dryrun",
    ],
  },
];
