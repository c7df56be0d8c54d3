/* The commands as bars, with a lane for each queue. */

const TIMELINE_MARGINS = {
    left: 72,
    right: 10,
    top: 20
};
const LANE_HEIGHT = 24;
const MAX_LANES_HEIGHT = 200;
const LEAST_LABELLED_BAR = 28;

/* A replay waits for its builds, and for the host, at other times than the program did. So this
 * axis leaves out the times at which no queue works. */
function busyAxis({starts, durations}) {
    const rows = [];
    const begins = new Float64Array(starts.length).fill(NaN);
    let [idle, busyUntil] = [0, 0];

    starts.forEach((start, row) => Number.isNaN(start) || rows.push(row));
    for (const row of rows.sort((one, other) => starts[one] - starts[other])) {
        idle += Math.max(starts[row] - busyUntil, 0);
        busyUntil = Math.max(busyUntil, starts[row] + durations[row]);
        begins[row] = starts[row] - idle;
    }
    return {begins, lengths: durations, isTime: true};
}

function clockAxis({starts, durations}) {
    return {begins: starts, lengths: durations, isTime: true};
}

const AXES = {
    busy: {title: "device time, without idle gaps", make: busyAxis},
    device: {title: "device time", make: clockAxis},
    calls: {title: "the program's calls, as recorded", make: ({calls}) => clockAxis(calls)},
    order: {
        title: "order of the calls",
        make: ({count}) => ({
            begins: new Float64Array(count).map((_, row) => row),
            lengths: new Float64Array(count).fill(1),
        }),
    },
};

class Timeline {
    /* `choose` gets the row of a bar that is clicked. */
    constructor(commands, choose) {
        const axes = present(
            [commands.hasTimes && ["busy", "device"], "order", commands.calls.hasTimes && "calls"]);
        const choices = axes.map(name => [name, AXES[name].title]);

        Object.assign(this, {commands, choose, chosen: -1, matches: null});
        this.plot = new Plot("The commands of each queue", this, true);
        this.readout = element("span.readout");
        this.node = element(
            "div.timeline", {},
            element("div.toolbar", {},
                    labelled("axis", menu("axis", choices, axes[0], name => this.setAxis(name))),
                    this.plot.buttons(), this.readout),
            this.plot.node);
        this.setAxis(axes[0]);
    }

    setAxis(name) {
        const {begins, lengths, isTime} = this.axis = AXES[name].make(this.commands);
        const lanes = this.commands.queues.map((_, queue) => ({queue, rows: []}));
        let [first, last] = [Infinity, 0];

        for (let row = 0; row < begins.length; row++) {
            if (Number.isNaN(begins[row]))
                continue;
            lanes[this.commands.queueIndices[row]].rows.push(row);
            first = Math.min(first, begins[row]);
            last = Math.max(last, begins[row] + lengths[row]);
        }
        this.lanes = lanes.filter(lane => lane.rows.length);
        this.laneHeight = Math.min(LANE_HEIGHT, MAX_LANES_HEIGHT / this.lanes.length);
        this.stretch = new Stretch(Math.min(first, last), last, isTime ? 100 : 1);
        this.plot.node.style.height =
            `${Math.ceil(TIMELINE_MARGINS.top + this.lanes.length * this.laneHeight) + 2}px`;
        this.plot.redraw();
    }

    show(matches, chosen) {
        Object.assign(this, {matches, chosen});
        if (chosen >= 0)
            this.stretch.reveal(this.axis.begins[chosen]);
        this.plot.redraw();
    }

    /* Zooms in until the row's neighbours can be told apart. */
    zoomTo(row) {
        const length = Math.max(this.axis.lengths[row], 1);

        if (!Number.isNaN(length))
            this.stretch.place(this.axis.begins[row] - 5 * length, 11 * length);
        this.plot.redraw();
    }

    get plotWidth() {
        return Math.max(this.plot.width - TIMELINE_MARGINS.left - TIMELINE_MARGINS.right, 1);
    }

    shareOf(x) {
        return (x - TIMELINE_MARGINS.left) / this.plotWidth;
    }

    xOf(place) {
        return TIMELINE_MARGINS.left +
            (place - this.stretch.low) / this.stretch.length * this.plotWidth;
    }

    tickText(tick) {
        const end = this.stretch.at(1);
        const unit = clamp(Math.floor(Math.log10(end) / 3), 0, 3);

        if (!this.axis.isTime)
            return tick.toLocaleString("en");
        return `${Number((tick / 1000 ** unit).toPrecision(12))} ${["ns", "µs", "ms", "s"][unit]}`;
    }

    draw(context, width, height) {
        const [faint, line] = [this.plot.colour("faint"), this.plot.colour("line")];

        for (const tick of ticksFor(this.stretch.low, this.stretch.at(1), width / 110, 1)) {
            context.fillStyle = line;
            context.fillRect(Math.round(this.xOf(tick)), 4, 1, height);
            context.fillStyle = faint;
            context.fillText(this.tickText(tick), this.xOf(tick) + 4, 10);
        }
        this.lanes.forEach((lane, index) => {
            const top = TIMELINE_MARGINS.top + index * this.laneHeight;

            context.globalAlpha = 1;
            context.fillStyle = faint;
            if (this.laneHeight >= 10)
                context.fillText(this.commands.queueName(lane.queue), 8, top + this.laneHeight / 2);
            for (const isMatch of [0, 1]) {
                context.globalAlpha = isMatch ? 1 : 0.16;
                this.drawBars(context, lane, top, isMatch);
            }
            if (this.commands.queueIndices[this.chosen] === lane.queue)
                this.drawChoice(context, top);
        });
    }

    /* Of the bars in one column of pixels, only the first is drawn. */
    drawBars(context, {rows}, top, isMatch) {
        const {begins, lengths} = this.axis;
        const [low, scale, width] =
            [this.stretch.low, this.plotWidth / this.stretch.length, this.plotWidth];
        const matches = this.matches;
        const isFilled = new Uint8Array(width + 1);

        for (let i = 0; matches && i < rows.length; i++) {
            const row = rows[i];
            const left = (begins[row] - low) * scale;
            const right = left + lengths[row] * scale;

            if (right < 0 || left > width || matches[row] !== isMatch)
                continue;
            const first = Math.floor(Math.max(left, 0));
            const length = Math.max(Math.floor(Math.min(right, width)) - first, 1);

            if (length > 1 || !isFilled[first])
                this.drawBar(context, row, TIMELINE_MARGINS.left + first, top, length);
            isFilled[first] = 1;
        }
    }

    drawBar(context, row, x, top, length) {
        context.fillStyle = this.commands.signatureOf(row).colour;
        context.fillRect(x, top + 1, length > 3 ? length - 1 : length,
                         Math.max(this.laneHeight - 3, 1));
        if (length < LEAST_LABELLED_BAR || this.laneHeight < 14)
            return;
        const [name, letters] = [this.commands.nameOf(row), Math.floor((length - 6) / 6.2)];

        context.fillStyle = "#fff";
        context.fillText(name.length > letters ? `${name.slice(0, letters - 1)}…` : name, x + 3,
                         top + this.laneHeight / 2, length - 6);
    }

    drawChoice(context, top) {
        const {begins, lengths} = this.axis;
        const left = Math.max(this.xOf(begins[this.chosen]), TIMELINE_MARGINS.left);
        const right =
            Math.min(this.xOf(begins[this.chosen] + lengths[this.chosen]), this.plot.width);

        Object.assign(context, {strokeStyle: this.plot.colour("text"), lineWidth: 2});
        if (right >= left)
            context.strokeRect(Math.floor(left) - 1, top, Math.max(right - left, 1) + 1,
                               this.laneHeight - 1);
    }

    /* Returns the row of the nearest bar within a few pixels, or -1. A match goes first. */
    rowAt(x, y) {
        const lane = this.lanes[Math.floor((y - TIMELINE_MARGINS.top) / this.laneHeight)];
        const {begins, lengths} = this.axis;
        const place = this.stretch.at(this.shareOf(x));
        const slack = CLICK_SLACK * this.stretch.length / this.plotWidth;
        let [found, least] = [-1, Infinity];

        for (const row of lane ? lane.rows : []) {
            const distance = Math.max(begins[row] - place, place - begins[row] - lengths[row], 0);
            const cost = distance + (this.matches[row] ? 0 : slack);

            if (distance <= slack && cost < least)
                [found, least] = [row, cost];
        }
        return found;
    }

    zoom(factor, x, y, isByKey) {
        this.stretch.zoom(factor, clamp(this.shareOf(x), 0, 1));
        if (isByKey && this.chosen >= 0)
            this.stretch.reveal(this.axis.begins[this.chosen]);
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

    hover(x, y) {
        const row = this.rowAt(x, y);
        const duration = this.commands.durations[row];

        this.readout.textContent = row < 0
            ? ""
            : this.commands.nameOf(row) + (duration >= 0 ? `: ${timeText(duration)}` : "");
    }

    pick(x, y) {
        const row = this.rowAt(x, y);

        if (row >= 0)
            this.choose(row);
    }
}
