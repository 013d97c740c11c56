/** Reads a stream in pieces of known length, into buffers that are used again. */

/** Puts the stream's next bytes at the start of a buffer. The buffer is used up, and the one given back replaces it. */
type Fill = (buffer: ArrayBuffer, length: number) => Promise<ArrayBuffer>;

export function filler(stream: ReadableStream<Uint8Array>): Fill {
  try {
    return direct(stream.getReader({ mode: "byob" }));
  } catch {
    return copying(stream.getReader()); // Not every browser's responses are byte streams.
  }
}

function direct(reader: ReadableStreamBYOBReader): Fill {
  return async (buffer, length) => {
    for (let filled = 0; filled < length;) {
      const min = length - filled;
      const { done, value } = await reader.read(new Uint8Array(buffer, filled, min), { min });
      if (done) throw new Error("the stream has ended");
      buffer = value.buffer;
      filled += value.length;
    }
    return buffer;
  };
}

function copying(reader: ReadableStreamDefaultReader<Uint8Array>): Fill {
  let chunk: Uint8Array = new Uint8Array();
  return async (buffer, length) => {
    for (let filled = 0; filled < length;) {
      if (chunk.length === 0) {
        const { done, value } = await reader.read();
        if (done) throw new Error("the stream has ended");
        chunk = value;
      }
      const taken = chunk.subarray(0, length - filled);
      new Uint8Array(buffer).set(taken, filled);
      chunk = chunk.subarray(taken.length);
      filled += taken.length;
    }
    return buffer;
  };
}
