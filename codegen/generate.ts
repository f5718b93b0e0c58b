import { assertSameMembers, assertStillServed } from './bridge/absorbed.js';
import { warnOfAddedParams, warnOfListParams } from './bridge/added-params.js';
import { assertBridgeable, warnOfChangedErrors, warnOfNewErrors } from './bridge/dead-ends.js';
import { warnOfLikelyMoves } from './bridge/losses.js';
import { borrowedFolder, emitBorrowed } from './emit/borrowed.js';
import type { EmittedChecks } from './emit/checks/inline.js';
import { emitCheckHelpers } from './emit/checks/modules.js';
import { emitConstants } from './emit/constants.js';
import { withDocs } from './emit/document.js';
import { emitExtension } from './emit/extension.js';
import { emitFacts } from './emit/facts.js';
import { emitGaps } from './emit/gaps.js';
import { emitLegacyServer } from './emit/legacy-server.js';
import { emitRevision } from './emit/revision.js';
import type { Files, Runtime } from './emit/source.js';
import { emitUnversioned, folderOf } from './emit/unversioned.js';
import { findAllGaps } from './gaps.js';
import type { LoadedExtension, LoadedSchema } from './load.js';
import { buildModel, type Model, type RevisionModel } from './model.js';
import type { Docs, Erratum, Overlay } from './overlay.js';
import { applyErrata, withNamedItems, withNamedParams, withoutProse } from './prepare/correct.js';
import { followingMoves } from './prepare/moved-errata.js';
import { respelled } from './prepare/respell.js';
import { GenerateError, type Warn } from './problems.js';
import type { Definitions } from './schema.js';
import { borrowedBy, buildExtension, correctExtension, type ExtensionModel } from './tables/extension.js';
import { cornerstones } from './tables/facts.js';

export interface GenerateOptions {
  readonly extensions?: readonly LoadedExtension[];
  /** The core's definitions that are used by extensions which this run does not regenerate. */
  readonly stillBorrowed?: readonly string[];
  readonly onProgress?: (step: string) => void;
  readonly errata: readonly Erratum[];
  readonly overlay: Overlay;
  readonly docs: Docs;
  readonly runtime: Runtime;
  readonly warn: Warn;
  /** An erratum that no longer applies is a warning, not an error. */
  readonly unpinned?: boolean | undefined;
}

/** Corrects the schemas (given newest first), models them, and returns every file. It reads and writes nothing. */
export async function generate(schemas: readonly LoadedSchema[], options: GenerateOptions): Promise<Files> {
  const { overlay, docs, runtime, warn } = options;
  const corrected = schemas.map(({ revision, definitions }) => {
    const isLater = revision > overlay.firstModernRevision;
    return correct({ revision, definitions: isLater ? respelled(definitions) : definitions }, options);
  });
  const model = buildModel(corrected, overlay, warn);
  const missing = cornerstones.filter((name) => !(name in model.definitions));
  if (missing.length > 0) throw new GenerateError(`No modern revision defines ${missing.join(', ')}.`);
  const lacking = model.modern.find(({ definitions }) => !definitions.InputRequiredResult);
  if (lacking) throw new GenerateError(`${lacking.revision}: a modern revision must define InputRequiredResult.`);
  assertBridgeable(model);
  for (const extension of options.extensions ?? []) {
    assertStillServed(extension, model);
    assertSameMembers(extension, model, warn);
  }

  warnOfChangedErrors(model, warn);
  warnOfNewErrors(model, warn);
  warnOfLikelyMoves(model, overlay, warn);
  warnOfAddedParams(model, overlay, warn);
  warnOfListParams(model, overlay, warn);
  const extensions = (options.extensions ?? []).map((extension) => ownPartOf(extension, schemas, model, options));
  const gaps = findAllGaps(
    model,
    overlay,
    extensions.flatMap(({ clientRequests }) => clientRequests),
  );
  const emitOptions = { docs, rules: overlay, runtime, warn };
  const files: Files = {
    ...emitUnversioned(model, runtime),
    ...emitGaps(gaps, runtime),
    'constants.ts': emitConstants(model, overlay),
    'facts.ts': emitFacts(model, overlay.facts, docs),
    'check-helpers.ts': emitCheckHelpers(runtime),
  };
  const add = (folder: string, inside: Files): void => {
    for (const [path, source] of Object.entries(inside)) files[`${folder}/${path}`] = source;
  };
  const lent = [
    ...extensions.flatMap(({ definitions }) => borrowedBy(definitions)),
    ...(options.stillBorrowed ?? []).filter((name) => name in model.definitions),
  ];
  const emitted = new Map<RevisionModel, EmittedChecks>();
  const parts = new Set([...model.modern, ...model.legacy, model.union]);
  for (const [index, each] of [...parts].entries()) {
    const folder = folderOf(each, model);
    options.onProgress?.(`Generating ${folder} (${index + 1} of ${parts.size})`);
    const { files: inside, homes, shapes } = await emitRevision(each, emitOptions, each === model.union ? lent : []);
    emitted.set(each, { folder, homes, shapes });
    // An `index.ts` would make the folder an entry of the package.
    if (folder !== each.revision) delete inside['index.ts'];
    add(folder, inside);
    if (each === model.union) Object.assign(files, emitBorrowed(lent, folder, homes));
  }
  files['legacy-server.ts'] = emitLegacyServer(
    model,
    (each) => emitted.get(each) as EmittedChecks,
    gaps.legacy,
    runtime,
  );
  for (const extension of extensions)
    add(extension.name, await generateExtension(extension, model.definitions, options));
  return files;
}

type ExtensionPart = LoadedExtension & ExtensionModel;

/** An extension's own definitions and methods. What it shares with the core is then taken from the model. */
function ownPartOf(
  { name, definitions, overlay }: LoadedExtension,
  schemas: readonly LoadedSchema[],
  model: Model,
  options: GenerateOptions,
): ExtensionPart {
  const [original, core] = [schemas, [...model.modern, ...model.legacy]].map(
    (each) => each.find(({ revision }) => revision === overlay.core)?.definitions,
  );
  if (!original || !core) throw new GenerateError(`${name} needs revision ${overlay.core}.`);
  const mismatch = onMismatch(name, 'remove it from schema/extensions.ts', options);
  const own = correctExtension(name, definitions, overlay, { original, corrected: core }, mismatch);
  return { name, overlay, ...buildExtension(name, own, { ...overlay, shared: model.definitions, warn: options.warn }) };
}

function generateExtension(extension: ExtensionPart, shared: Definitions, options: GenerateOptions): Promise<Files> {
  const { name, definitions, overlay } = extension;
  const { runtime, warn } = options;
  const homes = new Map(Object.keys(shared).map((each) => [each, each]));
  const core = { revision: borrowedFolder, definitions: shared, homes };
  const docs = { lines: overlay.lines, deprecations: [], facts: {}, link: () => overlay.link };
  return emitExtension(extension, withDocs(definitions, name, docs), { rules: options.overlay, runtime, warn, core });
}

const onMismatch =
  (where: string, otherwise: string, { unpinned, warn }: Pick<GenerateOptions, 'unpinned' | 'warn'>): Warn =>
  (fault) => {
    const message = `${where}: ${fault} Update it or ${otherwise}.`;
    if (!unpinned) throw new GenerateError(message);
    warn(message);
  };

/** One revision's schema as the generator understands it. */
export function correct(
  { revision, definitions }: LoadedSchema,
  { errata, unpinned, warn, overlay }: Pick<GenerateOptions, 'errata' | 'unpinned' | 'warn'> & { overlay?: Overlay },
): LoadedSchema {
  const corrected = applyErrata(
    withoutProse(definitions),
    revision,
    followingMoves(errata, definitions, overlay?.moved ?? {}),
    onMismatch(revision, 'give it an `until` in schema/errata.ts', { unpinned, warn }),
  );
  return { revision, definitions: withNamedParams(withNamedItems(corrected, overlay?.methods)) };
}
