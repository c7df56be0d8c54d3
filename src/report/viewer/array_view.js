/* Shows one array, or the two sides of a comparison, as numbers, a curve or an image. */

const MODES = {
    numbers: null,
    curve: Curve,
    image: Images
};
const LANE_COUNTS = [1, 2, 3, 4, 8, 16];
const FEW_NUMBERS = 16;
const LEAST_IMAGE_SIDE = 8;

class ArrayView {
    /* The data has `sides`, which are the bytes from `start` on of arrays with `size` bytes. It has
     * what is known of their `type`, `lanes`, `pitch` and `channels`. Two sides also have the byte
     * that is wrong `first`, and a flag in `wrong` for each element of that type. If it
     * `isSampled`, the first side is known only where it differs. */
    constructor(data) {
        const mayBeFloats = !data.type || (data.type === "uchar" && data.lanes === 1);

        Object.assign(this, {
            data,
            inHex: false,
            clipsOutliers: false,
            onlyDiffering: false,
            lanes: data.lanes,
            lane: -1
        });
        this.isGuess = mayBeFloats && data.start % 4 === 0 && holdsFloats(data.sides[0]);
        this.node = element("div.array");
        if (data.type === "uchar" && data.lanes === 1 && !this.isGuess)
            this.lanes = guessLanes(data.sides[0], data.pitch);
        this.readAs(this.isGuess ? "float" : data.type || "uchar", data.first || 0);
        if (this.hasRows && this.width >= LEAST_IMAGE_SIDE &&
            data.size / this.pixelSize / this.width >= LEAST_IMAGE_SIDE)
            this.mode = "image";
        else
            this.mode = this.arrays.count > FEW_NUMBERS ? "curve" : "numbers";
        this.build();
    }

    /* The cursor goes to the number with that byte of the whole array. */
    readAs(typeName, byte) {
        const arrays = this.arrays = new TypedArrays(this.data, typeName);

        this.typeName = typeName;
        this.cursor = clamp(Math.floor(byte / arrays.type.size) - arrays.base, 0, arrays.count - 1);
        this.surveys = arrays.sides.map(
            (side, index) => surveyValues(this.data.isSampled && !index
                                              ? arrays.differing.map(at => side.values[at])
                                              : side.values));
        this.special = [];
        for (let i = 0; arrays.type.isReal && i < arrays.count; i++)
            if (!Number.isFinite(arrays.sides[0].values[i] * 0 + arrays.sides.at(-1).values[i]))
                this.special.push(i);
        this.guessWidth();
    }

    get pixelSize() {
        return this.arrays.type.size * this.lanes;
    }

    /* An array that shows no rows is folded into about a square. */
    guessWidth() {
        const {pitch, size} = this.data;
        const pixels = Math.max(size / this.pixelSize, 1);
        const side = Math.sqrt(pixels);

        this.width = pitch > 0 && pitch % this.pixelSize === 0 && pitch < size
            ? pitch / this.pixelSize
            : guessRowWidth(this.arrays.sides.at(-1).values, this.lanes, pixels);
        this.hasRows = this.width > 0;
        if (!this.hasRows)
            this.width = Number.isInteger(side) ? side : 2 ** Math.ceil(Math.log2(side));
    }

    /* The control that has the focus is made anew, and gets it back. */
    change(act) {
        const name = this.node.contains(document.activeElement) && document.activeElement.name;

        act();
        this.build();
        if (name)
            this.node.querySelector(`[name="${name}"]`)?.focus();
    }

    build() {
        const Drawing = this.arrays.count > 0 && MODES[this.mode];
        const Table = this.arrays.isPair ? NumberPairs : NumberGrid;

        this.parts = present([Drawing && new Drawing(this), new Table(this)]);
        this.readout = element("span.readout", {ariaLive: "polite"});
        this.node.dataset.mode = this.mode;
        this.node.replaceChildren(
            element("div.toolbar", {}, this.modeButtons(), this.layoutControls(),
                    this.parts.map(part => part.controls), this.cursorControls()),
            element("p.summary", {}, element("span", {}, this.summary()), this.readout),
            ...this.parts.map(part => part.node));
        this.moveCursor(this.cursor);
    }

    modeButtons() {
        const modeButton = mode =>
            Object.assign(button(mode, "", () => this.change(() => this.mode = mode)),
                          {name: mode, ariaPressed: mode === this.mode});

        return element("span.group", {}, Object.keys(MODES).map(modeButton));
    }

    layoutControls() {
        const pairs = values => values.map(value => [value, String(value)]);
        const byte = () => (this.arrays.base + this.cursor) * this.arrays.type.size;
        const setType = name => this.change(() => {
            this.isGuess = false;
            this.readAs(name, byte());
        });
        const setLanes = count => this.change(() => {
            [this.lanes, this.lane] = [Number(count), -1];
            this.guessWidth();
        });
        const setLane = lane => this.change(() => this.lane = Number(lane));
        const width = element("input", {type: "number", name: "width", min: 1, value: this.width});
        const laneCounts = [...new Set([...LANE_COUNTS, this.lanes])];

        width.onchange = () => width.valueAsNumber >= 1 && this.change(() => {
            [this.width, this.hasRows] = [Math.floor(width.valueAsNumber), true];
        });
        return [
            labelled("type", menu("type", pairs(Object.keys(TYPES)), this.typeName, setType)),
            labelled("lanes", menu("lanes", pairs(laneCounts), this.lanes, setLanes)),
            this.lanes > 1 && this.mode !== "numbers" &&
                labelled("show",
                         menu("lane", [[-1, "all"], ...pairs([...Array(this.lanes).keys()])],
                              this.lane, setLane)),
            this.mode === "image" && labelled("width", width),
        ];
    }

    cursorControls() {
        const steppers = (indices, name) => indices?.length > 0 &&
            element("span.group", {}, button("‹", `Previous ${name}`, () => this.step(indices, -1)),
                    button(`next ${name} ›`, `Next ${name}`, () => this.step(indices, 1)));

        this.place = element("input", {type: "number", name: "element", min: 0});
        this.place.onchange = () =>
            this.moveCursor(Math.floor(this.place.value) - this.arrays.base);
        return [
            labelled("element", this.place),
            steppers(this.arrays.wrong, "wrong"),
            this.arrays.wrong?.length > 1 &&
                button("largest", "Go to the largest difference",
                       () => this.moveCursor(this.arrays.largestWrong())),
            steppers(this.special, "NaN or inf"),
        ];
    }

    step(indices, direction) {
        const at = direction > 0 ? countUpTo(indices, this.cursor)
                                 : countUpTo(indices, this.cursor - 1) - 1;

        this.moveCursor(indices.at(at % indices.length));
    }

    summary() {
        const {base, count, type, isPair, differing, wrong} = this.arrays;
        const all = Math.floor(this.data.size / type.size);
        const {low, high} = joinRanges(this.surveys);
        const sides = isPair ? [" in the baseline", " in the candidate"] : [""];
        const special = this.surveys.map(
            ({nans, infinities}, side) =>
                [nans > 0 && element("span.special", {}, `, ${counted(nans, "NaN")}${sides[side]}`),
                 infinities > 0 &&
                     element("span.special", {},
                             `, ${counted(infinities, "infinity", "infinities")}${sides[side]}`),
        ]);
        const rangeText = value =>
            type.size === 8 ? roughText(value) : realText(value, type.isReal ? type.size : 8);

        return [
            count < all ? `Elements ${base} to ${base + count - 1} of ` : "",
            counted(all, this.typeName),
            this.isGuess && " (a guess from the bytes)",
            `: from ${rangeText(low)} to ${rangeText(high)}`,
            special,
            isPair && `; ${wrong.length.toLocaleString("en")} wrong`,
            this.data.isSampled && " of the few that the stored baseline has",
            isPair && differing.length > wrong.length &&
                `, and ${(differing.length - wrong.length).toLocaleString("en")} differ and pass`,
        ];
    }

    placeText(index) {
        const place = this.arrays.base + index;
        const pixel = Math.floor(place / this.lanes);

        if (!this.hasRows)
            return "";
        return `${pixel % this.width}, ${Math.floor(pixel / this.width)}` +
            (this.lanes > 1 ? ` .${place % this.lanes}` : "");
    }

    describe(index) {
        const {base, sides, count} = this.arrays;
        const place = this.hasRows ? ` (${this.placeText(index)})` : "";

        if (index < count)
            this.readout.textContent = `[${base + index}]${place} = ${
                sides.map((_, side) => this.arrays.text(side, index)).join(" → ")}`;
    }

    moveCursor(index) {
        this.cursor = clamp(index, 0, this.arrays.count - 1);
        this.place.value = this.arrays.base + this.cursor;
        this.describe(this.cursor);
        this.parts.forEach(part => part.refresh());
    }
}
