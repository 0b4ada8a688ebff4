import type { SourceKind } from "../../lib/contract";
import { pickFile, pickFolder, SOURCES } from "../../lib/pick";
import { place } from "../../lib/place.svelte";

export const KINDS: Record<SourceKind, { title: string; serves: string }> = {
  module: { title: "Python module", serves: "What the module exports is served." },
  functions: { title: "Functions", serves: "Every public function is served." },
  scripts: { title: "DataFlux scripts", serves: "Only functions marked @DFF.API are served." },
  "extension-file": {
    title: "Extension file",
    serves: "The tools that the file declares are served.",
  },
};

export const addFile = async () => add(await pickFile(SOURCES));
export const addFolder = async () => add(await pickFolder());

function add(path: string | null): void {
  if (path) place.adding.push(path);
}
