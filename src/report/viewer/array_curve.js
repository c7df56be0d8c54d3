/* An array as a curve over its elements. Two sides share a panel, above their difference. */

const CURVE_MARGINS = {
    left: 76,
    right: 12,
    top: 24,
    bottom: 20
};
const LANE_COLOURS = ["baseline", "candidate", "third", "fourth"];
/* From this many pixels for each element on, each is a dot. */
const DOT_SPACING = 6;

class Curve {
    constructor(view) {
        const arrays = view.arrays;

        this.view = view;
        this.plot = new Plot("The numbers as a curve", this, !arrays.isPair);
        this.node = element("div.curve", {}, this.plot.node);
        this.controls = this.plot.buttons();
        this.stretch = new Stretch(-0.5, arrays.count - 0.5, Math.min(4, arrays.count));
        this.panels = arrays.isPair ? this.panelsOfPair() : [this.lanesOfOne()];
    }

    /* A series takes every `step`-th of the values, from the index `phase` on. */
    series(name, colour, values, lane) {
        const {lanes, arrays} = this.view;
        const step = lane < 0 ? 1 : lanes;

        return {name, colour, values, step, phase: (lane + step - arrays.base % step) % step};
    }

    lanesOfOne() {
        const {arrays, lanes, lane} = this.view;
        const values = arrays.sides[0].values;

        if (lane >= 0 || lanes === 1 || lanes > LANE_COLOURS.length)
            return [this.series("", LANE_COLOURS[0], values, lane)];
        return LANE_COLOURS.slice(0, lanes).map(
            (colour, index) => this.series(`lane ${index}`, colour, values, index));
    }

    panelsOfPair() {
        const {arrays, lane} = this.view;
        const known = values => arrays.isSampled
            ? Array.from(values, (value, index) => arrays.isKnown(0, index) ? value : undefined)
            : values;

        return [
            [
                this.series("candidate", "candidate", arrays.sides[1].values, lane),
                this.series("baseline", "baseline", known(arrays.sides[0].values), lane),
            ],
            [this.series("candidate − baseline", "wrong", known(arrays.differences), lane)],
        ];
    }

    get plotWidth() {
        return Math.max(this.plot.width - CURVE_MARGINS.left - CURVE_MARGINS.right, 1);
    }

    xOf(index) {
        return CURVE_MARGINS.left +
            (index - this.stretch.low) / this.stretch.length * this.plotWidth;
    }

    shareOf(x) {
        return (x - CURVE_MARGINS.left) / this.plotWidth;
    }

    indexAt(x) {
        return clamp(Math.round(this.stretch.at(this.shareOf(x))), 0, this.view.arrays.count - 1);
    }

    /* Returns the range of the values under each column of pixels, so that no peak is lost. */
    columnsOf({values, step, phase}) {
        const {low, length} = this.stretch;
        const end = Math.min(Math.floor(low + length) + 1, values.length);
        const stride = step * Math.max(Math.floor(length / this.plotWidth / step), 1);
        const columns = [];

        for (let first = Math.max(Math.ceil((low - phase) / step), 0) * step + phase; first < end;
             first += stride) {
            columns.push({
                x: this.xOf(first),
                ...surveyValues(values, first, step, Math.min(first + stride, end)),
            });
        }
        return columns;
    }

    draw(context, width, height) {
        const shares = this.panels.length > 1 ? [0, 0.6, 1] : [0, 1];
        const bottom = height - CURVE_MARGINS.bottom;
        const {low, length} = this.stretch;
        const base = this.view.arrays.base;

        this.panels.forEach((panel, i) => this.drawPanel(context, panel,
                                                         shares[i] * bottom + CURVE_MARGINS.top,
                                                         shares[i + 1] * bottom - 4));
        context.fillStyle = this.plot.colour("faint");
        context.textAlign = "center";
        for (const tick of ticksFor(base + low, base + low + length, width / 110, 1))
            context.fillText(tick, this.xOf(tick - base), bottom + 10);
        if (this.xOf(this.view.cursor) < CURVE_MARGINS.left)
            return;
        context.strokeStyle = this.plot.colour("text");
        context.setLineDash([2, 3]);
        context.strokeRect(Math.round(this.xOf(this.view.cursor)) + 0.5, CURVE_MARGINS.top, 0,
                           bottom - CURVE_MARGINS.top);
    }

    drawPanel(context, panel, top, bottom) {
        const columns = panel.map(series => this.columnsOf(series));
        const range = joinRanges(columns.flat());
        const spare = range.low === range.high ? Math.abs(range.low) / 2 || 1 : 0;
        const [low, high] = [range.low - spare, range.high + spare];
        /* The halves keep the range of the largest doubles from overflowing. */
        const yOf = value => bottom - (value / 2 - low / 2) / (high / 2 - low / 2) * (bottom - top);
        const names = panel.filter(series => series.name);

        context.textAlign = "right";
        for (const tick of ticksFor(low, high, (bottom - top) / 28)) {
            context.fillStyle = this.plot.colour("line");
            context.fillRect(CURVE_MARGINS.left, Math.round(yOf(tick)), this.plotWidth, 1);
            context.fillStyle = this.plot.colour("faint");
            context.fillText(roughText(tick), CURVE_MARGINS.left - 6, yOf(tick));
        }
        panel.forEach((series, i) => this.drawSeries(context, series, columns[i], yOf));
        context.fillStyle = this.plot.colour("special");
        for (const column of columns.flat().filter(column => column.nans || column.infinities)) {
            context.fillRect(column.x - 1, top - 6, 3, 6);
            names[panel.length] = {name: "NaN or infinite", colour: "special"};
        }
        this.drawLegend(context, present(names), top - 14);
    }

    drawSeries(context, series, columns, yOf) {
        const hasDots = this.plotWidth / this.stretch.length * series.step >= DOT_SPACING;

        context.strokeStyle = context.fillStyle = this.plot.colour(series.colour);
        context.lineJoin = "round";
        context.beginPath();
        columns.forEach(({x, low, high}, i) => {
            const follows = i > 0 && columns[i - 1].low <= columns[i - 1].high;

            if (low > high)
                return;
            if (!follows)
                context.moveTo(x - 1, yOf(low));
            context.lineTo(x, yOf(low));
            context.lineTo(x, yOf(high));
            if (hasDots || (!follows && !(columns[i + 1]?.low <= columns[i + 1]?.high)))
                context.fillRect(x - 2, yOf(low) - 2, 4, 4);
        });
        context.stroke();
    }

    drawLegend(context, names, y) {
        let x = CURVE_MARGINS.left;

        context.textAlign = "left";
        for (const {name, colour} of names) {
            context.fillStyle = this.plot.colour(colour);
            context.fillText(`■ ${name}`, x, y);
            x += context.measureText(`■ ${name}`).width + 14;
        }
    }

    refresh() {
        this.stretch.reveal(this.view.cursor);
        this.plot.redraw();
    }

    zoom(factor, x, y, isByKey) {
        this.stretch.zoom(factor, clamp(this.shareOf(x), 0, 1));
        if (isByKey)
            this.stretch.reveal(this.view.cursor);
        this.plot.redraw();
    }

    pan(x) {
        this.stretch.pan(x / this.plotWidth);
        this.plot.redraw();
    }

    fit() {
        this.stretch.fit();
        this.plot.redraw();
    }

    hover(x) {
        this.view.describe(this.indexAt(x));
    }

    pick(x) {
        this.view.moveCursor(this.indexAt(x));
    }
}
