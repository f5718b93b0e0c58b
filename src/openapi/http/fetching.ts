export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export function isHttp({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}
