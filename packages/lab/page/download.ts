import loadBrotli, { BrotliStreamResultCode, DecompressStream } from 'brotli-dec-wasm/web';

/** The page has a turn after this much, so that it does not freeze. */
const PART_BYTES = 2 << 20;

/** Browsers inflate only gzip themselves, and class files would take half as much again in that. */
async function* inflate(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { default: code } = (await import('brotli-dec-wasm/web/bg.wasm')) as { default?: unknown };
  await loadBrotli({ module_or_path: code as Uint8Array<ArrayBuffer> });
  const [reader, stream] = [body.getReader(), new DecompressStream()];
  for (let input; (input = (await reader.read()).value);) {
    for (let hasMore = true; hasMore;) {
      const result = stream.decompress(input, PART_BYTES);
      input = input.subarray(result.input_offset);
      hasMore = result.code === BrotliStreamResultCode.NeedsMoreOutput;
      yield result.buf;
      result.free();
      if (hasMore) await new Promise((resolve) => setTimeout(resolve));
    }
  }
}

/** Fetches the workers' archive. `onProgress` gets about how many bytes have come, and how many will. */
export async function downloadLibrary(
  onProgress: (bytes: number, total: number) => void,
): Promise<SharedArrayBuffer> {
  const { library, packedBytes, wholeBytes } = document.body.dataset;
  const whole = new Uint8Array(new SharedArrayBuffer(Number(wholeBytes)));
  try {
    const response = await fetch(library!);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    let done = 0;
    for await (const part of inflate(response.body!)) {
      whole.set(part, done);
      done += part.length;
      onProgress((Number(packedBytes) * done) / whole.length, Number(packedBytes));
    }
    if (done < whole.length) throw new Error('it was cut short');
    return whole.buffer;
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`The class library did not download (${reason}). Reload to try again.`, {
      cause,
    });
  }
}
