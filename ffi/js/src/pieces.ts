const encoder = new TextEncoder();

export const NO_BYTES: Uint8Array = new Uint8Array(0);

/** Turns the pieces of one body into bytes. */
export class Pieces {
  /** The half of a surrogate pair on which the last string ended. */
  #half = "";

  bytesOf(piece: unknown): Uint8Array {
    if (piece instanceof Uint8Array) return piece;
    if (typeof piece === "string") {
      const text = this.#half + piece;
      this.#half = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : "";
      return encoder.encode(this.#half ? text.slice(0, -1) : text);
    }
    if (ArrayBuffer.isView(piece)) return new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength);
    if (piece instanceof ArrayBuffer) return new Uint8Array(piece);
    throw new TypeError("a piece of a body must be bytes or a string; give parsed chunks to BlockAssembler.push");
  }
}
