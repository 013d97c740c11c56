"""Web pages that play a piece live, with our own runtime under Pyodide and our own rasteriser as WebAssembly.

- `writing` takes an export from its options to a file or a folder.
- `survey` plays the piece through in a fresh process, with `probes` and a `recorder`, to learn what the page must
  carry. `limits` says what it cannot.
- `runtime` builds and caches the parts that all pages share, from `downloads` and with `wasm`.
- `contents` gathers the piece's own pack; `fonts`, `sound`, `videos` and `licenses` prepare those parts.
- `packs` and `markup` are the formats that it is written in.

The code that runs in the page is `kinescript.browser`, and the shell around it is in `page/player`.
"""
