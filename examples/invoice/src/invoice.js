import { splitEvenly } from "./split.js";

export function total(items) {
  return items.reduce((sum, { cents, quantity = 1 }) => sum + cents * quantity, 0);
}

/** What each payer owes, in cents. A refund is a negative amount. */
export function bill(items, payers) {
  const shares = splitEvenly(total(items), payers.length);
  return payers.map((payer, index) => ({ payer, cents: shares[index] }));
}
