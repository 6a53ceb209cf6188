/** The part of this global that Kindred uses. TypeScript declares it only along with the whole browser. */
declare namespace WebAssembly {
  const Module: new (bytes: Uint8Array) => object;
  const Instance: new (module: object, imports: object) => { exports: unknown };
  const Memory: new (pages: { initial: number; maximum: number; shared: true }) => { buffer: SharedArrayBuffer };
}
