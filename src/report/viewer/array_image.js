/* An array as an image. Two sides are three images, with their difference, that move together. */

const FIELD_RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const GREY_RAMP = [[0, 0, 0], [255, 255, 255]];
const HIGHER_RAMP = [[250, 170, 90], [215, 25, 28]];
const LOWER_RAMP = [[120, 195, 245], [30, 70, 220]];
/* From this many pixels for each element on, each shows its number. */
const LABELLED_SCALE = 64;

/* This is the order of the bytes in an ImageData. */
function packColour(red, green, blue) {
    return (255 << 24) | (blue << 16) | (green << 8) | red;
}

const SPECIAL_COLOUR = packColour(255, 0, 255);
const EQUAL_COLOUR = 0x28808080;

function paletteOf(ramp) {
    return Int32Array.from({length: 256}, (_, level) => {
        const place = level / 255 * (ramp.length - 1);
        const stop = Math.min(Math.floor(place), ramp.length - 2);
        const mix = (from, i) => Math.round(from + (ramp[stop + 1][i] - from) * (place - stop));

        return packColour(...ramp[stop].map(mix));
    });
}

function colourBar(ramp, low, high) {
    const bar = element("span.bar");

    bar.style.background = `linear-gradient(to right, ${ramp.map(stop => `rgb(${stop})`)})`;
    return element("span.scale", {}, roughText(low), bar, roughText(high));
}

class Images {
    constructor(view) {
        const {arrays, lanes, width} = view;
        const titles = arrays.isPair ? ["baseline", "candidate"] : [""];

        this.view = view;
        this.firstRow = Math.floor(arrays.base / lanes / width);
        this.rows = Math.ceil((arrays.base + arrays.count) / lanes / width) - this.firstRow;
        this.chooseColours();
        this.panes = titles.map((title, side) => this.paneOfSide(title, side));
        if (arrays.isPair)
            this.panes.push(this.paneOfDifference());
        this.node = element("div.images", {}, this.panes.map(pane => pane.node));
        this.controls = [
            this.panes[0].plot.buttons(),
            checkbox("clip", "clip outliers", view.clipsOutliers,
                     checked => view.change(() => view.clipsOutliers = checked)),
        ];
        this.isFitted = true;
    }

    /* `shown` gets the lanes that make a pixel's colour. Alpha is left out, since programs often
     * leave it at 0. */
    chooseColours() {
        const {arrays, lanes, lane, data, typeName} = this.view;
        const order = data.channels?.length === lanes ? data.channels : "rgba";
        const isColour = lane < 0 && (lanes === 3 || lanes === 4);
        const survey = this.view.clipsOutliers ? usualRange : surveyValues;
        const surveyLane = (side, shown) =>
            survey(side.values, (shown + lanes - arrays.base % lanes) % lanes, lanes);

        this.shown = isColour ? [..."rgb"].map(name => order.indexOf(name)) : [Math.max(lane, 0)];
        this.range =
            joinRanges(arrays.sides.flatMap(side => this.shown.map(at => surveyLane(side, at))));
        if (isColour)
            this.range.low = Math.min(this.range.low, 0);
        if (isColour && typeName === "uchar" && !this.view.clipsOutliers)
            this.range.high = 255;
        this.ramp = isColour || typeName === "uchar" ? GREY_RAMP : FIELD_RAMP;
    }

    /* `colourOf` takes the index of a pixel's first lane, and `textOf` that of a number. */
    pane(caption, colourOf, textOf) {
        const pane = {colourOf, textOf};
        const owner = {
            draw: (context, width, height) => this.draw(pane, context, width, height),
            zoom: (...manner) => this.zoom(...manner),
            pan: (x, y) =>
                this.place(this.scale, this.left - x / this.scale, this.top - y / this.scale),
            fit: () => this.fit(),
            hover: (x, y) => this.pointAt(x, y, index => this.view.describe(index)),
            pick: (x, y) => this.pointAt(x, y, index => this.view.moveCursor(index)),
        };

        pane.plot = new Plot("The numbers as an image", owner, !this.view.arrays.isPair);
        pane.node = element("figure", {}, element("figcaption", {}, caption), pane.plot.node);
        return pane;
    }

    paneOfSide(title, side) {
        const arrays = this.view.arrays;
        const {low, high} = this.range;
        const [values, palette, [red, green, blue]] =
            [arrays.sides[side].values, paletteOf(this.ramp), this.shown];
        const level = value =>
            Math.round(clamp((value / 2 - low / 2) / (high / 2 - low / 2 || 1), 0, 1) * 255);
        const colourOf = index => {
            if (arrays.isSampled && !this.shown.some(lane => arrays.isKnown(side, index + lane)))
                return EQUAL_COLOUR;
            if (!this.shown.every(lane => Number.isFinite(values[index + lane])))
                return SPECIAL_COLOUR;
            if (green === undefined)
                return palette[level(values[index + red])];
            return packColour(level(values[index + red]), level(values[index + green]),
                              level(values[index + blue]));
        };

        return this.pane([element("b", {}, title), colourBar(this.ramp, low, high)], colourOf,
                         index => arrays.text(side, index));
    }

    /* Even the least difference has a clear colour. Of a pixel's lanes, the largest counts. */
    paneOfDifference() {
        const {arrays, lanes, lane} = this.view;
        const {low, high} = joinRanges([surveyValues(arrays.differences)]);
        const [higher, lower] = [paletteOf(HIGHER_RAMP), paletteOf(LOWER_RAMP)];
        const colourOf = index => {
            let largest = null;

            for (let i = index + Math.max(lane, 0); i < index + (lane < 0 ? lanes : lane + 1);
                 i++) {
                if (arrays.states[i] && !Number.isFinite(arrays.differences[i]))
                    return SPECIAL_COLOUR;
                if (arrays.states[i] && Math.abs(arrays.differences[i]) >= Math.abs(largest))
                    largest = arrays.differences[i];
            }
            if (largest === null)
                return EQUAL_COLOUR;
            return largest < 0 ? lower[Math.round(largest / low * 255)]
                               : higher[Math.round(largest / (high || 1) * 255)];
        };
        const ramp =
            [...(low < 0 ? [...LOWER_RAMP].reverse() : []), ...(high > 0 ? HIGHER_RAMP : [])];
        const caption =
            [element("b", {}, "difference"), ramp.length > 0 && colourBar(ramp, low, high)];

        return Object.assign(this.pane(caption, colourOf, index => arrays.differenceText(index)),
                             {isDifference: true});
    }

    /* Returns the index of the first lane of a pixel, or -1 if the page does not hold it. */
    indexOf(column, row) {
        const {arrays, lanes, width} = this.view;
        const index = ((this.firstRow + row) * width + column) * lanes - arrays.base;

        return column >= 0 && column < width && index >= 0 && index + lanes <= arrays.count ? index
                                                                                            : -1;
    }

    pixelOf(index) {
        const {arrays, lanes, width} = this.view;
        const pixel = Math.floor((arrays.base + index) / lanes);

        return [pixel % width, Math.floor(pixel / width) - this.firstRow];
    }

    screenOf(column, row) {
        return [(column - this.left) * this.scale, (row - this.top) * this.scale];
    }

    pointAt(x, y, act) {
        const index = this.indexOf(Math.floor(this.left + x / this.scale),
                                   Math.floor(this.top + y / this.scale));

        if (index >= 0)
            act(index + Math.max(this.view.lane, 0));
    }

    draw(pane, context, width, height) {
        const image = new ImageData(width, height);
        const pixels = new Int32Array(image.data.buffer);
        const canvas = new OffscreenCanvas(width, height);

        if (this.isFitted)
            this.settle(this.fittingScale, 0, 0);
        for (let y = 0; y < height; y++) {
            const row = Math.floor(this.top + (y + 0.5) / this.scale);

            for (let x = 0, previous = -1, colour = 0; x < width; x++) {
                const index = this.indexOf(Math.floor(this.left + (x + 0.5) / this.scale), row);

                if (index !== previous)
                    [previous, colour] = [index, index < 0 ? 0 : pane.colourOf(index)];
                pixels[y * width + x] = colour;
            }
        }
        if (this.scale < 1)
            this.keepSmallSpots(pane, pixels, width, height);
        canvas.getContext("2d").putImageData(image, 0, 0);
        context.imageSmoothingEnabled = false;
        context.drawImage(canvas, 0, 0);
        if (this.scale >= LABELLED_SCALE)
            this.drawLabels(pane, context, width, height);
        this.drawCursor(context);
    }

    /* A shrunken image skips pixels, but must not skip one that differs or is not a number. */
    keepSmallSpots(pane, pixels, width, height) {
        const {arrays, special} = this.view;

        for (const index of pane.isDifference || arrays.isSampled ? arrays.differing : special) {
            const pixel = this.pixelOf(index);
            const [x, y] = this.screenOf(...pixel).map(Math.floor);
            const first = this.indexOf(...pixel);
            const colour = first < 0 ? EQUAL_COLOUR : pane.colourOf(first);

            if (colour !== EQUAL_COLOUR && x >= 0 && x < width && y >= 0 && y < height)
                pixels[y * width + x] = colour;
        }
    }

    drawLabels(pane, context, width, height) {
        const lanes =
            this.view.lane < 0 ? [...Array(Math.min(this.view.lanes, 4)).keys()] : [this.view.lane];

        Object.assign(context, {textAlign: "center", fillStyle: "#fff", strokeStyle: "#000a"});
        Object.assign(context, {lineWidth: 3, lineJoin: "round"});
        for (let row = Math.floor(this.top); row < this.top + height / this.scale; row++) {
            for (let column = Math.floor(this.left); column < this.left + width / this.scale;
                 column++) {
                const [x, y] = this.screenOf(column + 0.5, row + 0.5);
                const index = this.indexOf(column, row);

                for (const [line, lane] of index < 0 ? [] : lanes.entries()) {
                    const label = [
                        pane.textOf(index + lane), x, y + 13 * (line - (lanes.length - 1) / 2),
                        this.scale - 4
                    ];

                    context.strokeText(...label);
                    context.fillText(...label);
                }
            }
        }
    }

    drawCursor(context) {
        const [column, row] = this.pixelOf(this.view.cursor);
        const [x, y] = this.screenOf(column + 0.5, row + 0.5);
        const side = Math.max(this.scale, 9);

        for (const [strokeStyle, lineWidth] of [["#000", 3], ["#fff", 1]]) {
            Object.assign(context, {strokeStyle, lineWidth});
            context.strokeRect(x - side / 2 - 1, y - side / 2 - 1, side + 2, side + 2);
        }
    }

    get fittingScale() {
        const {width, height} = this.panes[0].plot;

        return Math.min(width / this.view.width, height / this.rows);
    }

    /* An image that is smaller than its pane stays in the middle. */
    settle(scale, left, top) {
        const {width, height} = this.panes[0].plot;
        const within = (start, spare) => spare < 0 ? spare / 2 : clamp(start, 0, spare);

        this.scale = scale;
        this.left = within(left, this.view.width - width / scale);
        this.top = within(top, this.rows - height / scale);
    }

    place(scale, left, top) {
        this.isFitted = scale <= this.fittingScale;
        this.settle(scale, left, top);
        this.panes.forEach(pane => pane.plot.redraw());
    }

    zoom(factor, x, y, isByKey) {
        const scale = clamp(this.scale * factor, this.fittingScale, 2 * LABELLED_SCALE);

        this.place(scale, this.left + x / this.scale - x / scale,
                   this.top + y / this.scale - y / scale);
        if (isByKey)
            this.refresh();
    }

    fit() {
        this.place(this.fittingScale, 0, 0);
    }

    refresh() {
        const {width, height} = this.panes[0].plot;
        const [column, row] = this.pixelOf(this.view.cursor);
        const [x, y] = this.screenOf(column + 0.5, row + 0.5);

        if (!this.isFitted && (x < 0 || x > width || y < 0 || y > height))
            this.settle(this.scale, column + 0.5 - width / 2 / this.scale,
                        row + 0.5 - height / 2 / this.scale);
        this.panes.forEach(pane => pane.plot.redraw());
    }
}
