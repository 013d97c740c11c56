/** Links the modules that `export/page/wasm.py` compiles into Pyodide's memory, where Python can call them. */

export interface Emscripten {
  HEAPU8: Uint8Array<ArrayBuffer>;
  wasmTable: WebAssembly.Table;
  memory: WebAssembly.Memory;
  ___stack_pointer: WebAssembly.Global;
  _malloc(size: number): number;
  resolveGlobalSymbol(name: string): { sym?: WebAssembly.ImportValue };
}

const ALIGNMENT = 64;

export class Linker {
  constructor(private readonly emscripten: Emscripten) {}

  /** Returns a C pointer to the module's function. `addresses` is the table that a compiled region reads. */
  link(code: Uint8Array<ArrayBuffer>, addresses: Uint8Array): number {
    const { wasmTable, memory, ___stack_pointer } = this.emscripten;
    const module = new WebAssembly.Module(code);
    const [data = new ArrayBuffer(0)] = WebAssembly.Module.customSections(module, "data");
    const env: WebAssembly.ModuleImports = {
      __linear_memory: memory,
      __indirect_function_table: wasmTable,
      __stack_pointer: ___stack_pointer,
      __memory_base: this.place(new Uint8Array(data)),
    };
    for (const { name, kind } of WebAssembly.Module.imports(module)) {
      if (kind === "function") env[name] = this.emscripten.resolveGlobalSymbol(name).sym!;
    }
    const table = new WebAssembly.Global({ value: "i32", mutable: true }, this.place(addresses));
    const { exports } = new WebAssembly.Instance(module, { env, "GOT.mem": { addresses: table } });
    return wasmTable.grow(1, exports.entry);
  }

  /** Copies bytes to memory that is never freed, and returns their address. */
  private place(bytes: Uint8Array): number {
    const address = Math.ceil(this.emscripten._malloc(bytes.length + ALIGNMENT) / ALIGNMENT) * ALIGNMENT;
    this.emscripten.HEAPU8.set(bytes, address);
    return address;
  }
}
