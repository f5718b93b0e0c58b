import type { Facts } from '../../../generated/facts.js';
import type { LoggingLevel } from '../../../generated/types.js';
import type { Send } from './notifications.js';
import type { Server } from './server.js';

/** The part of a pino logger that Tenon uses. */
export interface Logger {
  child(bindings: Record<string, unknown>): Logger;
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}

interface LogMethod {
  (fields: object, message?: string): void;
  (message: string): void;
}

export interface LogOptions {
  /** Names the part of the server that speaks. */
  logger?: string;
  /** Any JSON value. With it, the client gets `{ message, data }` in place of the bare message. */
  data?: unknown;
}

/**
 * What a handler knows of its request, and how it speaks to the caller. Every member may be destructured, but the
 * context cannot be spread: `{ ...ctx }` and a rest pattern are typed in full, and lack its members at run time.
 */
export interface Context<Locals = unknown, Claims = Record<string, unknown>> extends Omit<Facts, 'claims'> {
  /** The facts as one read-only, JSON-serialisable record. */
  readonly facts: Facts;
  /** The claims of a verified token; `{}` when none was checked. */
  readonly claims: Readonly<Partial<Claims>>;
  /** One request header, named in any letter case. */
  readonly header: (name: string) => string | undefined;
  /** The HTTP request, whose body has been read; `undefined` on other transports. */
  readonly request: Request | undefined;
  /** Fires when the caller cancels or leaves, and when the server shuts down. */
  readonly signal: AbortSignal;
  readonly isCancelled: boolean;
  /** Sends nothing without a progress token, after the request ends, or if `progress` did not rise. Never rejects. */
  readonly reportProgress: (progress: number, total?: number, message?: string) => Promise<void>;
  /** Tells the client, if this request asked for `level` or a lower one. Never rejects. */
  readonly log: (level: LoggingLevel, message: string, options?: LogOptions) => Promise<void>;
  readonly debug: LevelLog;
  readonly info: LevelLog;
  readonly warning: LevelLog;
  readonly error: LevelLog;
  /** Sends a notification on this request's own stream. Never rejects: params that do not fit go to `onError`. */
  readonly notify: Send;
  /** The server's logger with `requestId` and `operation` bound. Nothing in it goes to the client. */
  readonly logger: Logger | undefined;
  /** What middleware added. */
  readonly locals: Locals;
  /** The server, loosely typed. */
  readonly server: Server;
}

/** `ctx.log` at the level of its name. */
export type LevelLog = (message: string, options?: LogOptions) => Promise<void>;
