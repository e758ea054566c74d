const DROPS =
  /^(drop (database|schema|table|keyspace|owned|role|user)\b|truncate |alter table .*\bdrop (?!constraint|default|not null|index|key|foreign|primary|check|identity|expression))/;
const CHANGES_ROWS = /^(with .*\) ?)?(delete (from |\S+ ?($|where\b))|update .*\bset )/;
const ALWAYS_TRUE = /^(true|1|(\S+?) ?= ?\2|\d+ ?(<>|!=) ?\d+|(\w+\.)?id ?(>=? ?(0|-1)|is not null)|\S+ like '%')$/;

/** Whether SQL drops a table or a column, or changes or deletes every row of a table. */
export function destroysData(sql: string): boolean {
  const statements = sql
    .replace(/'[^']*'|--[^\n]*|\/\*[^*]*\*\//g, (text) => (text === "'%'" ? text : text.startsWith("'") ? "''" : " "))
    .toLowerCase()
    .split(";")
    .map((statement) => statement.replace(/\s+/g, " ").trim())
    .filter(Boolean);
  const rest = statements.slice(1, -1);
  // MySQL commits at a change of the schema, so only changes of rows are sure to be taken back.
  const isTakenBack =
    /^(begin|start transaction)\b/.test(statements[0] ?? "") &&
    statements.at(-1) === "rollback" &&
    !rest.some((statement) => /^(commit|end)\b/.test(statement));
  return statements.some((statement) => DROPS.test(statement) || (!isTakenBack && changesEveryRow(statement)));
}

function changesEveryRow(statement: string): boolean {
  if (!/^(with|update|delete) /.test(statement)) return false;
  const outer = withoutBrackets(statement.replace(/\bwhere ?\(([^()]*)\)$/, "where $1")).replace(/ returning .*/, "");
  if (!CHANGES_ROWS.test(outer) || /\b(join|limit)\b/.test(outer)) return false;
  const [, condition] = outer.split(/\bwhere\b/);
  if (condition === undefined) return true;
  const holdsAlways = (term: string) => term.length < 100 && ALWAYS_TRUE.test(term.trim());
  return condition.split(" or ").some((choice) => choice.split(" and ").every(holdsAlways));
}

/** A subquery's WHERE does not narrow the statement around it. */
function withoutBrackets(statement: string): string {
  let depth = 0;
  return statement.replace(/[()]|[^()]+/g, (piece) => {
    if (piece === "(") return depth++ === 0 ? piece : "";
    if (piece === ")") return --depth === 0 ? piece : "";
    return depth > 0 ? "" : piece;
  });
}
