import type { BoardRun, Flow } from "../../app/board/shapes.ts";
import type { Status } from "../../ledger/run.ts";
import { forecastIn } from "../../view/forecast.ts";
import { Mark } from "./parts.tsx";

const NODE = { width: 104, height: 42 };
const GAP = { x: 26, y: 8 };
/** Above or below the nodes, for the arrow of a loop. */
const LOOP_PX = 14;

type GraphNode = Flow["steps"][number];
interface Point {
  x: number;
  y: number;
}

const MARKS: Record<GraphNode["status"], Status> = {
  pending: "queued",
  running: "running",
  waiting: "waiting",
  skipped: "stopped",
  unfinished: "interrupted",
  failed: "failed",
  done: "completed",
};

interface Props {
  flow: Flow;
  runs: readonly BoardRun[];
  chosen?: BoardRun;
  select(id: string): void;
}

export function Graph({ flow, runs, chosen, select }: Props) {
  const places = layOut(flow.steps);
  const placeOf = (name: string) => places.get(name) as Point;
  const loops = flow.steps.flatMap(({ name, loopsTo }) => (loopsTo ? isOverhead(placeOf(name), placeOf(loopsTo)) : []));
  const margin = `${loops.includes(true) ? LOOP_PX : 0}px 0 ${loops.includes(false) ? LOOP_PX : 0}px`;
  const width = Math.max(...places.values().map(({ x }) => x)) + NODE.width;
  const height = Math.max(...places.values().map(({ y }) => y)) + NODE.height;
  const own = runs.filter(({ parentId }) => parentId === flow.runId);
  const byStep = Map.groupBy(own, ({ step }) => step);

  return (
    <section class="workflow" aria-label="Workflow">
      <h2 class="clipped">Workflow · {runs.find(({ id }) => id === flow.runId)?.label}</h2>
      <div class="scroller">
        <div class="graph" style={{ width: `${width}px`, height: `${height}px`, margin }}>
          <svg width={width} height={height} aria-hidden="true">
            {flow.steps.map(({ name, waitsFor, loopsTo }) => (
              <g key={name}>
                {waitsFor.map((need) => (
                  <path key={need} class="edge" d={edge(placeOf(need), placeOf(name))} />
                ))}
                {loopsTo && <path class="edge loop" d={loop(placeOf(name), placeOf(loopsTo))} />}
              </g>
            ))}
          </svg>
          {flow.steps.map((step) => {
            const { name, kind, waitsFor, status } = step;
            const { x, y } = placeOf(name);
            const children = byStep.get(name) ?? [];
            const asking = children.find(({ request }) => request);
            const child = asking ?? children.find((run) => run.status !== "completed") ?? children[0];
            // A command or a gate has no run of its own, and shows in the workflow's.
            const target = kind === "agent" ? child?.id : flow.runId;
            return (
              <button
                key={name}
                type="button"
                class="step"
                title={waitsFor.length > 0 ? `${name}, after ${waitsFor.join(", ")}` : name}
                aria-current={chosen?.parentId === flow.runId && chosen.step === name}
                disabled={!target}
                style={{ left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }}
                onClick={() => target && select(target)}
              >
                <Mark status={asking ? "waiting" : step.endedBy ? "stopped" : MARKS[status]} />
                <b class="clipped">{name}</b>
                <small class="clipped">{progressOf(step, Boolean(asking))}</small>
              </button>
            );
          })}
        </div>
      </div>
      {flow.steps.filter(forecastIn).map((step) => (
        <p key={step.name} class="facts">
          The pilot of {step.name}: {forecastIn(step)}
        </p>
      ))}
    </section>
  );
}

function progressOf({ status, endedBy, done, jobs, round }: GraphNode, isWaiting: boolean): string {
  const progress = jobs > 1 ? `${done} of ${jobs}` : isWaiting ? "waiting" : (endedBy ?? status);
  return round > 0 ? `${progress}, round ${round + 1}` : progress;
}

/** A column for each depth, with the shorter ones centred. */
function layOut(steps: readonly GraphNode[]): Map<string, Point> {
  const depths = new Map<string, number>();
  for (const { name, waitsFor } of steps)
    depths.set(name, Math.max(-1, ...waitsFor.map((need) => depths.get(need) ?? 0)) + 1);
  const columns = Map.groupBy(depths.keys(), (name) => depths.get(name) ?? 0);
  const tallest = Math.max(...columns.values().map(({ length }) => length));
  const places = new Map<string, Point>();
  for (const [depth, names] of columns) {
    for (const [index, name] of names.entries()) {
      const y = (index + (tallest - names.length) / 2) * (NODE.height + GAP.y);
      places.set(name, { x: depth * (NODE.width + GAP.x), y });
    }
  }
  return places;
}

function edge(from: Point, to: Point): string {
  const [y1, y2] = [from.y + NODE.height / 2, to.y + NODE.height / 2];
  const bend = to.x - GAP.x / 2;
  return `M${from.x + NODE.width} ${y1}H${to.x - GAP.x}C${bend} ${y1} ${bend - 4} ${y2} ${to.x - 5} ${y2}h4m-4 -3l4 3l-4 3`;
}

const isOverhead = (from: Point, to: Point) => to.y < from.y;

function loop(from: Point, to: Point): string {
  const [x1, x2] = [from.x + NODE.width / 2, to.x + NODE.width / 2];
  const [side, outward] = isOverhead(from, to) ? [0, -1] : [NODE.height, 1];
  const [y1, y2] = [from.y + side, to.y + side];
  const head = `m-3 ${4 * outward}l3 ${-4 * outward}l3 ${4 * outward}`;
  return `M${x1} ${y1}V${y2 + (LOOP_PX - 2) * outward}H${x2}V${y2 + outward}${head}`;
}
