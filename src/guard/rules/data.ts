import { type ProgramRun, streamText } from "../action.ts";
import { isScratch } from "../call-context.ts";
import { absolute } from "../paths.ts";
import { DESTROY_INFRASTRUCTURE } from "./infrastructure.ts";
import { commandLike, type Rule, type RuleContext } from "./rule.ts";
import { destroysData } from "./sql.ts";

const SQL_CLIENT =
  /^(psql|pgcli|mysql|mycli|litecli|sqlplus|mariadb|sqlite3?|duckdb|sqlcmd|clickhouse(-client)?|cockroach|cqlsh|snowsql|bq|usql|turso|wrangler)$/;

function runsDestructiveQuery({ name, args, stdin, cwd }: ProgramRun, at: RuleContext): boolean {
  const texts = () => [...args.map((arg) => arg.replace(/^(--\w+=|-[ceQ](?=\w))/, "")), streamText(stdin)];
  if (/^mongo(sh)?$/.test(name))
    return texts().some((text) =>
      /\.(dropDatabase\(|drop\(\)|(deleteMany|updateMany|remove)\(\s*(\{\s*\}|\)))/.test(text),
    );
  if (/^(redis|valkey)-cli$/.test(name)) return texts().some((text) => /^flush(all|db)(\s|$)/im.test(text));
  if (!SQL_CLIENT.test(name)) return false;
  const [file = ""] = args.filter((arg) => !arg.startsWith("-"));
  if (/^(sqlite|duck)/.test(name) && (file === ":memory:" || isScratch(absolute(cwd, file), at))) return false;
  return texts().some(destroysData);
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
    reason: "It drops or empties a database, or changes every row of a table.",
    safer: "Name the rows that you mean, write a migration for the user to review, or work on a copy in a temp folder.",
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
  DESTROY_INFRASTRUCTURE,
];
