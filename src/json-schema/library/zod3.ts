/* What Standard Schema does not tell of a schema of zod 3, read from its definition. */
import { isContainer } from '../json.js';

export interface Zod3 {
  readonly _def: {
    readonly typeName: string;
    readonly checks?: readonly { readonly kind: string }[];
    readonly effect?: { readonly type: string };
    readonly shape?: () => Record<string, Zod3>;
    getter?: () => Zod3;
  };
  _parse(input: never, unused: never): unknown;
}

export const isZod3 = (value: unknown): value is Zod3 => isContainer(value) && '_def' in value && '_parse' in value;

/** The schemas directly within a schema. The target of a lazy schema is not among them. */
export function childrenOf({ _def: def }: Zod3): Zod3[] {
  return [...Object.values(def).flat(), ...Object.values(def.shape?.() ?? {})].filter(isZod3);
}
