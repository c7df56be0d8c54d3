/* Guesses from its numbers how an array is laid out, where the trace does not tell. */

const ROUGHNESS_SAMPLES = 2000;
const MAX_ASPECT = 16;
/* Fewer numbers too often look like rows by chance. */
const LEAST_GUESSED_SIDE = 48;

/* Some libraries, as OpenCV, pass all memory as bytes. Real bytes often come four alike. */
function holdsFloats(bytes) {
    const count = Math.min(bytes.length >> 2, 1 << 16);
    const floats = new Float32Array(bytes.slice(0, 4 * count).buffer);
    const isUsual = (value, i) => Math.abs(value) > 1e-12 && Math.abs(value) < 1e12 &&
        bytes.subarray(4 * i, 4 * i + 4).some(byte => byte !== bytes[4 * i]);

    return bytes.length % 4 === 0 && floats.some(isUsual) &&
        floats.every((value, i) => value === 0 || isUsual(value, i));
}

/* Returns how much numbers differ from those that come `lag` places later, but for outliers. */
function roughness(values, lag) {
    const count = values.length - lag;
    const distances = new Float64Array(ROUGHNESS_SAMPLES);

    /* The golden ratio spreads the samples over all columns and lanes, whatever the width is. */
    for (let sample = 0; sample < ROUGHNESS_SAMPLES; sample++) {
        const index = Math.floor(sample * 0.6180339887 % 1 * count);
        const distance = Math.abs(values[index + lag] - values[index]);

        distances[sample] = Number.isFinite(distance) ? distance : 0;
    }
    return distances.sort().subarray(0, 0.99 * ROUGHNESS_SAMPLES).reduce((sum, one) => sum + one);
}

/* In rows of colour pixels, a byte is more like that of the next pixel than like the next byte. */
function guessLanes(bytes, pitch) {
    const isSmoother = lanes =>
        pitch % lanes === 0 && 2 * roughness(bytes, lanes) < roughness(bytes, 1);

    return (pitch > 0 && [3, 4].find(isSmoother)) || 1;
}

/* Returns the width at which pixels are clearly most like those below them, or 0. */
function guessRowWidth(values, lanes, pixels) {
    const side = Math.sqrt(pixels);
    const limit = Math.sqrt(MAX_ASPECT);
    let [best, least] = [0, Infinity];

    for (let width = Math.ceil(side / limit); width <= side * limit; width++) {
        const own = pixels % width === 0 && 2 * width * lanes < values.length
            ? roughness(values, width * lanes)
            : Infinity;

        if (own < least)
            [best, least] = [width, own];
    }
    return side >= LEAST_GUESSED_SIDE && best &&
            2 * least < roughness(values, Math.round(1.3 * best) * lanes)
        ? best
        : 0;
}
