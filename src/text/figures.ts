interface Usage {
  tokens: number;
  cost: number;
  unpriced: boolean;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function tokenCount(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  return tokens < 999_950 ? `${(tokens / 1000).toFixed(1)}k` : `${(tokens / 1e6).toFixed(2)}M`;
}

export function dollars({ cost, unpriced }: Pick<Usage, "cost" | "unpriced">): string {
  if (unpriced && cost === 0) return "cost unknown";
  return `${unpriced ? "over " : ""}$${cost.toFixed(cost > 0 && cost < 0.1 ? 3 : 2)}`;
}

export function spending(usage: Usage): string {
  return `${tokenCount(usage.tokens)} tokens, ${dollars(usage)}`;
}
