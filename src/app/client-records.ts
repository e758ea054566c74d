import { setTimeout as sleep } from "node:timers/promises";
import { ExpiringFiles } from "../guard/expiring-files.ts";
import { attempt } from "../system/attempt.ts";

const LASTS_MS = 7 * 24 * 3_600_000;
/** How long a server that is told to end gets to halt its subagents. */
const CLOSING_MS = 15_000;
const LOOK_MS = 50;

/** What an MCP server leaves for the one that its client starts next. */
export interface ClientRecord {
  conversation: string;
  /** The client's name, and the project to which it has fixed the server, if any. */
  client: string;
  clientPid: number;
  serverPid: number;
  /** The projects in which it has had a crew. */
  folders: string[];
  lastNamed?: string;
  isClosing?: boolean;
}

const isAlive = (pid: number) => pid > 0 && attempt(() => process.kill(pid, 0)) === true;

/** The records of one client's servers. */
export class ClientRecords {
  readonly #files: ExpiringFiles<ClientRecord>;
  readonly #client: string;
  /** Read at once, because it changes when the client dies. */
  readonly #clientPid = process.ppid;

  constructor(folder: string, client: string) {
    this.#files = new ExpiringFiles(folder, LASTS_MS);
    this.#client = client;
  }

  /** Without a record a successor only starts afresh, so a failure stops nothing. */
  save(record: Omit<ClientRecord, "client" | "clientPid" | "serverPid">): void {
    const whose = { client: this.#client, clientPid: this.#clientPid, serverPid: process.pid };
    attempt(() => this.#files.put(record.conversation, { ...record, ...whose }));
  }

  /** The record of a server that this very process of the client has ended. A client need not wait for that end. */
  async takePredecessor(isWanted: (record: ClientRecord) => boolean): Promise<ClientRecord | undefined> {
    const siblings = () => this.#all().filter(({ clientPid }) => clientPid === this.#clientPid);
    const isEnding = ({ isClosing, serverPid }: ClientRecord) => isClosing && isAlive(serverPid);
    for (let waited = 0; waited < CLOSING_MS && siblings().some(isEnding); waited += LOOK_MS) await sleep(LOOK_MS);
    const found = siblings().find((record) => !isAlive(record.serverPid) && isWanted(record));
    return found && this.#files.take(found.conversation);
  }

  /** The conversations whose server is gone. */
  abandoned(): string[] {
    return this.#all().flatMap(({ conversation, serverPid }) => (isAlive(serverPid) ? [] : conversation));
  }

  #all(): ClientRecord[] {
    return this.#files.all().filter(({ client }) => client === this.#client);
  }
}
