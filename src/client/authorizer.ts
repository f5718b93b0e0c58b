/** Gives the token for a request. After a 401 it is asked once more, and told which token was refused. */
export type TokenSource = (context: {
  readonly signal: AbortSignal;
  readonly refused?: string;
}) => string | Promise<string>;

/** One HTTP request to a server, which lacks only its credentials. */
export interface UnsignedRequest {
  /** The URL that the client was connected to. */
  readonly server: string;
  /** Where this request goes: always on the server's origin. */
  readonly url: string;
  readonly method: string;
  readonly signal: AbortSignal;
  /** Whether a refusal may lead to new credentials. It is false for the DELETE that ends a session. */
  readonly mayRenew: boolean;
  /**
   * Whether it only cancels a call that was given up, and so is not worth a sign-in.
   * @internal
   */
  readonly isCancellation?: boolean | undefined;
  /** Sends it with these headers added, keyed in lower case. It may be sent again after a refusal. */
  send(headers: Readonly<Record<string, string>>): Promise<Response>;
  /** Stops the client's clocks while credentials are got. Gives the function that starts them again. */
  pause(): () => void;
}

/** Puts credentials on requests. `oauth()` from `tenon-mcp/oauth` makes one. */
export interface Authorizer {
  /** The extension to declare among the client's capabilities. */
  readonly extension?: string | undefined;
  /** The `Authorization` header that a request would carry now. It ties cached answers to their credentials. */
  peek(server: string, signal: AbortSignal): Promise<string | undefined>;
  authorize(request: UnsignedRequest): Promise<Response>;
}
