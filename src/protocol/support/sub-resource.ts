/** An update may be of a resource below the one that was subscribed to. */
export function concerns(updated: string, subscribed: string): boolean {
  return updated === subscribed || updated.startsWith(subscribed.endsWith('/') ? subscribed : `${subscribed}/`);
}
