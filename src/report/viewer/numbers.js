/* Bytes as numbers of an OpenCL type, and an array as the three views see it. */

/* `digits` is the room that a number's text takes. */
const TYPES = {
    char: {size: 1, Items: Int8Array, digits: 4},
    uchar: {size: 1, Items: Uint8Array, digits: 3},
    short: {size: 2, Items: Int16Array, digits: 6},
    ushort: {size: 2, Items: Uint16Array, digits: 5},
    int: {size: 4, Items: Int32Array, digits: 11},
    uint: {size: 4, Items: Uint32Array, digits: 10},
    long: {size: 8, Items: BigInt64Array, digits: 20},
    ulong: {size: 8, Items: BigUint64Array, digits: 20},
    half: {size: 2, Items: Uint16Array, digits: 11, isReal: true},
    float: {size: 4, Items: Float32Array, digits: 15, isReal: true},
    double: {size: 8, Items: Float64Array, digits: 24, isReal: true},
};

/* An element of two arrays is one of these. The second differs, and does not count. */
const [EQUAL, PASSES, WRONG] = [0, 1, 2];

function halfValue(bits) {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];

    if (exponent === 31)
        return fraction ? NaN : sign * Infinity;
    return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/* Returns the shortest text that reads back as the same number of that size. */
function realText(value, size) {
    let digits = size === 2 ? 5 : 1;

    if (!Number.isFinite(value))
        return String(value).replace("Infinity", "inf");
    if (value === 0)
        return 1 / value < 0 ? "-0" : "0";
    while (size === 4 && Math.fround(value.toPrecision(digits)) !== value)
        digits++;
    const shortest = size === 8 ? value : Number(value.toPrecision(digits));
    const isPlain = Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e9;
    return isPlain ? String(shortest) : shortest.toExponential();
}

function roughText(value) {
    return realText(Number.isFinite(value) ? Number(value.toPrecision(6)) : value, 8);
}

class Numbers {
    constructor(bytes, typeName) {
        this.type = TYPES[typeName];
        this.bytes = bytes.byteOffset % this.type.size ? bytes.slice() : bytes;
        this.count = Math.floor(bytes.length / this.type.size);
        this.exact = new this.type.Items(this.bytes.buffer, this.bytes.byteOffset, this.count);
        if (typeName === "half")
            this.exact = Float32Array.from(this.exact, halfValue);
        /* The plots need plain numbers, to which 64-bit integers are rounded. */
        this.values =
            typeName.endsWith("long") ? Float64Array.from(this.exact, Number) : this.exact;
    }

    text(index) {
        const value = this.exact[index];

        return this.type.isReal ? realText(value, this.type.size) : String(value);
    }

    hex(index) {
        const own = this.bytes.subarray(index * this.type.size, (index + 1) * this.type.size);

        return Array.from(own, byte => byte.toString(16).padStart(2, "0")).reverse().join("");
    }

    /* Numbers the real values in their order, so that neighbours are 1 apart. */
    rank(index) {
        const bits = BigInt(`0x${this.hex(index)}`);
        const sign = BigInt(1) << BigInt(8 * this.type.size - 1);

        return bits >= sign ? sign - bits : bits;
    }
}

/* Returns the range of the finite ones among every `step`-th value, and counts the others. A value
 * that is not known is undefined. */
function surveyValues(values, first = 0, step = 1, end = values.length) {
    let [low, high, nans, infinities] = [Infinity, -Infinity, 0, 0];

    for (let i = first; i < end; i += step) {
        const value = values[i];

        if (Number.isFinite(value)) {
            low = value < low ? value : low;
            high = value > high ? value : high;
        } else if (Number.isNaN(value)) {
            nans++;
        } else if (value !== undefined) {
            infinities++;
        }
    }
    return {low, high, nans, infinities};
}

/* Returns the range of all but the lowest and the highest hundredth, judged by a sample. */
function usualRange(values, first, step) {
    const stride = step * Math.ceil(values.length / step / 1e5);
    const sample = [];

    for (let i = first; i < values.length; i += stride)
        if (Number.isFinite(values[i]))
            sample.push(values[i]);
    const [sorted, spare] = [Float64Array.from(sample).sort(), Math.floor(sample.length / 100)];
    return {low: sorted[spare] ?? Infinity, high: sorted.at(-1 - spare) ?? -Infinity};
}

function joinRanges(ranges) {
    const low = ranges.reduce((least, range) => Math.min(least, range.low), Infinity);
    const high = ranges.reduce((most, range) => Math.max(most, range.high), -Infinity);

    return low <= high ? {low, high} : {low: 0, high: 0};
}

/* One array, or the two sides of a comparison, read as one type. The page may hold only a part. An
 * index counts numbers in that part, and adding `base` gives their place in the whole array. */
class TypedArrays {
    constructor(data, typeName) {
        this.type = TYPES[typeName];
        this.base = Math.ceil(data.start / this.type.size);
        this.skipped = this.base * this.type.size - data.start;
        this.sides = data.sides.map(bytes => new Numbers(bytes.subarray(this.skipped), typeName));
        this.count = this.sides[0].count;
        this.isPair = this.sides.length > 1;
        this.isSampled = data.isSampled;
        if (this.isPair)
            this.compare(data);
    }

    compare(data) {
        const [expected, actual] = this.sides;
        const [size, judgedSize] = [this.type.size, TYPES[data.type].size];

        this.states = new Uint8Array(this.count);
        this.differences = new Float64Array(this.count);
        this.differing = [];
        this.wrong = [];
        for (let byte = 0; byte < this.count * size; byte++) {
            const index = Math.floor(byte / size);

            if (expected.bytes[byte] === actual.bytes[byte] || this.states[index] === WRONG)
                continue;
            if (this.states[index] === EQUAL)
                this.differing.push(index);
            this.states[index] =
                data.wrong[Math.floor((byte + this.skipped) / judgedSize)] ? WRONG : PASSES;
            if (this.states[index] === WRONG)
                this.wrong.push(index);
            this.differences[index] = Number(actual.exact[index] - expected.exact[index]);
        }
    }

    /* A stored baseline may have only samples, of which the page has those that differ. */
    isKnown(side, index) {
        return side > 0 || !this.isSampled || this.states[index] !== EQUAL;
    }

    text(side, index, inHex) {
        if (!this.isKnown(side, index))
            return "?";
        return inHex ? this.sides[side].hex(index) : this.sides[side].text(index);
    }

    /* A number in place of a NaN, or the reverse, is the largest difference of all. */
    largestWrong() {
        const size = index =>
            Number.isNaN(this.differences[index]) ? Infinity : Math.abs(this.differences[index]);

        return this.wrong.reduce((largest, index) => size(index) > size(largest) ? index : largest);
    }

    differenceText(index) {
        const [expected, actual] = this.sides;

        if (this.states[index] === EQUAL)
            return "";
        return this.type.isReal ? roughText(this.differences[index])
                                : String(actual.exact[index] - expected.exact[index]);
    }

    ulpText(index) {
        const [expected, actual] = this.sides;

        if (!this.type.isReal || this.states[index] === EQUAL ||
            !this.sides.every(side => Number.isFinite(side.values[index])))
            return "";
        return String(actual.rank(index) - expected.rank(index)).replace("-", "");
    }
}
