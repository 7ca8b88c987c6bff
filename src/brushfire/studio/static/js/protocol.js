// Messages to bytes and back. protocol.py describes the layout.

const ALIGNMENT = 8;
const TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

const aligned = (size) => Math.ceil(size / ALIGNMENT) * ALIGNMENT;

export function encode(message) {
  const head = { arrays: [] };
  const parts = [];
  for (const [key, value] of Object.entries(message)) {
    if (value instanceof Uint8Array) {
      head.arrays.push([key, "uint8", value.length]);
      parts.push(value);
    } else {
      head[key] = value;
    }
  }
  const text = new TextEncoder().encode(JSON.stringify(head));
  let offset = aligned(4 + text.length);
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + aligned(part.length), offset));
  new DataView(bytes.buffer).setUint32(0, offset - 4, true);
  bytes.fill(" ".charCodeAt(0), 4, offset).set(text, 4);
  for (const part of parts) {
    bytes.set(part, offset);
    offset += aligned(part.length);
  }
  return bytes;
}

export function decode(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  const { arrays, ...message } = JSON.parse(text);
  let offset = 4 + length;
  for (const [key, type, size] of arrays) {
    message[key] = new TYPES[type](buffer, offset, size / TYPES[type].BYTES_PER_ELEMENT);
    offset += aligned(size);
  }
  return message;
}
