/** A JSON Schema. Written as a literal, it gives its values a type. */
export interface JsonSchema {
  readonly [keyword: string]: unknown;
}

/** The type of the values that a JSON Schema literal accepts; `unknown` where it cannot tell, as behind `$ref`. */
export type FromJsonSchema<Schema> = Schema extends { readonly const: infer Value }
  ? Value
  : Schema extends { readonly enum: readonly (infer Value)[] }
    ? Value
    : FromType<Schema> & FromAlternatives<Schema> & FromParts<Schema>;

type FromAlternatives<Schema> = Schema extends
  | { readonly anyOf: readonly (infer Branch)[] }
  | { readonly oneOf: readonly (infer Branch)[] }
  ? FromJsonSchema<Branch>
  : unknown;

type FromParts<Schema> = Schema extends { readonly allOf: readonly [infer First, ...infer Rest] }
  ? FromJsonSchema<First> & FromParts<{ allOf: Rest }>
  : unknown;

type FromType<Schema> = Schema extends { readonly type: infer Type; readonly nullable: true }
  ? FromTypeName<Type extends readonly (infer Name)[] ? Name : Type, Schema> | null
  : Schema extends { readonly type: infer Type }
    ? FromTypeName<Type extends readonly (infer Name)[] ? Name : Type, Schema>
    : Schema extends { readonly properties: object }
      ? FromObject<Schema>
      : unknown;

type FromTypeName<Name, Schema> = Name extends keyof Primitives
  ? Primitives[Name]
  : Name extends 'object'
    ? FromObject<Schema>
    : Name extends 'array'
      ? FromArray<Schema>
      : unknown;

interface Primitives {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type FromArray<Schema> = Schema extends { readonly prefixItems: unknown }
  ? unknown[]
  : Schema extends { readonly items: infer Item }
    ? FromJsonSchema<Item>[]
    : unknown[];

type FromObject<Schema> = Schema extends { readonly properties: infer Properties }
  ? FromProperties<Properties, Schema extends { readonly required: readonly (infer Name)[] } ? KnownName<Name> : never>
  : Schema extends { readonly additionalProperties: infer Member extends object }
    ? Record<string, FromJsonSchema<Member>>
    : Schema extends { readonly anyOf: unknown } | { readonly oneOf: unknown } | { readonly allOf: unknown }
      ? unknown
      : Record<string, unknown>;

/** A list typed `string[]` does not say which properties are required. */
type KnownName<Name> = string extends Name ? never : Name;

type FromProperties<Properties, Required> = Flatten<
  { -readonly [Key in keyof Properties & Required]: FromJsonSchema<Properties[Key]> } & {
    -readonly [Key in Exclude<keyof Properties, Required>]?: FromJsonSchema<Properties[Key]>;
  }
>;

export type Flatten<Type> = { [Key in keyof Type]: Type[Key] } & {};

/** A value as it is sent, with each `Date` a string. A type with no `Date` within eight levels is left as it is. */
export type DatesAsText<Value> = true extends HoldsDate<Value> ? WithText<Value> : Value;

type HoldsDate<Value, Depth extends unknown[] = []> = Value extends object
  ? Value extends Date
    ? true
    : Depth['length'] extends 8
      ? false
      : HoldsDate<Value extends readonly unknown[] ? Value[number] : Value[keyof Value], [...Depth, 0]>
  : false;

type WithText<Value> = Value extends Date
  ? string
  : Value extends string | number | boolean
    ? Value
    : Value extends readonly (infer Item)[]
      ? Item[] extends Value
        ? WithText<Item>[]
        : { [Index in keyof Value]: WithText<Value[Index]> }
      : Value extends object
        ? { [Key in keyof Value]: WithText<Value[Key]> }
        : Value;
