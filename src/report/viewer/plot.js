/* A canvas that follows its size and the colour scheme, and that can be zoomed and moved. */

const ZOOM_STEP = 2;
const PAN_STEP = 80;
const CLICK_SLACK = 3;

class Plot {
    /* The owner has draw(context, width, height), zoom(factor, x, y, isByKey), pan(x, y), fit(),
     * hover(x, y) and pick(x, y). Places are in CSS pixels. A zoom by a key or a button is to keep
     * what is chosen in sight. In a page that scrolls, the wheel zooms only once
     * the plot has the focus, unless `takesWheel` is set. */
    constructor(label, owner, takesWheel) {
        Object.assign(this, {owner, takesWheel, isDue: false});
        this.node = element("canvas", {tabIndex: 0, role: "img", ariaLabel: label});
        this.node.addEventListener("wheel", event => this.roll(event), {passive: false});
        this.node.onpointerdown = event => this.grab(event);
        this.node.onpointermove = event => this.move(event);
        this.node.onpointerup = event => this.release(event);
        this.node.onpointercancel = () => this.drag = null;
        this.node.ondblclick = () => owner.fit();
        this.node.onkeydown = event => this.press(event);
        new ResizeObserver(() => this.draw()).observe(this.node);
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    }

    get width() {
        return this.node.clientWidth;
    }

    get height() {
        return this.node.clientHeight;
    }

    /* Returns one of the style's colours, such as "text". */
    colour(name) {
        return getComputedStyle(this.node).getPropertyValue(`--${name}`).trim();
    }

    redraw() {
        if (!this.isDue)
            requestAnimationFrame(() => this.isDue && this.draw());
        this.isDue = true;
    }

    draw() {
        const context = this.node.getContext("2d");

        this.isDue = false;
        if (!this.width || !this.height)
            return;
        this.node.width = Math.round(this.width * devicePixelRatio);
        this.node.height = Math.round(this.height * devicePixelRatio);
        context.scale(devicePixelRatio, devicePixelRatio);
        context.font = "11px system-ui, sans-serif";
        context.textBaseline = "middle";
        this.owner.draw(context, this.width, this.height);
    }

    zoomAtCentre(factor) {
        this.owner.zoom(factor, this.width / 2, this.height / 2, true);
    }

    buttons() {
        return element("span.group", {},
                       button("−", "Zoom out (-)", () => this.zoomAtCentre(1 / ZOOM_STEP)),
                       button("+", "Zoom in (+)", () => this.zoomAtCentre(ZOOM_STEP)),
                       button("fit", "Show all (0)", () => this.owner.fit()));
    }

    roll(event) {
        const pixels = event.deltaMode ? ROW_HEIGHT : 1;

        if (!this.takesWheel && !event.ctrlKey && document.activeElement !== this.node)
            return;
        event.preventDefault();
        if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
            this.owner.pan(-event.deltaX * pixels, 0);
        else
            this.owner.zoom(2 ** (-event.deltaY * pixels / 200), event.offsetX, event.offsetY);
    }

    grab(event) {
        this.drag = {x: event.offsetX, y: event.offsetY, distance: 0};
        this.node.setPointerCapture(event.pointerId);
    }

    move(event) {
        const [x, y, drag] = [event.offsetX, event.offsetY, this.drag];

        if (!drag)
            return this.owner.hover(x, y);
        this.drag = {x, y, distance: drag.distance + Math.hypot(x - drag.x, y - drag.y)};
        this.owner.pan(x - drag.x, y - drag.y);
    }

    release(event) {
        if (this.drag && this.drag.distance <= CLICK_SLACK)
            this.owner.pick(event.offsetX, event.offsetY);
        this.drag = null;
    }

    press(event) {
        const action = {
            "+": () => this.zoomAtCentre(ZOOM_STEP),
            "=": () => this.zoomAtCentre(ZOOM_STEP),
            "-": () => this.zoomAtCentre(1 / ZOOM_STEP),
            "0": () => this.owner.fit(),
            "ArrowLeft": () => this.owner.pan(PAN_STEP, 0),
            "ArrowRight": () => this.owner.pan(-PAN_STEP, 0),
            "ArrowUp": () => this.owner.pan(0, PAN_STEP),
            "ArrowDown": () => this.owner.pan(0, -PAN_STEP),
        }[event.key];

        if (!action || event.ctrlKey || event.metaKey || event.altKey)
            return;
        event.preventDefault();
        action();
    }
}

/* The part of an axis that is in sight. It is never shorter than `least`. */
class Stretch {
    constructor(first, last, least) {
        Object.assign(this, {first, last, least});
        this.fit();
    }

    fit() {
        this.place(this.first, this.last - this.first);
    }

    place(low, length) {
        this.length = Math.max(Math.min(length, this.last - this.first), this.least);
        this.low = clamp(low, this.first, Math.max(this.last - this.length, this.first));
    }

    /* A share goes from 0 at the left edge to 1 at the right. */
    at(share) {
        return this.low + share * this.length;
    }

    zoom(factor, share) {
        const length = Math.max(this.length / factor, this.least);

        this.place(this.at(share) - share * length, length);
    }

    pan(share) {
        this.place(this.low - share * this.length, this.length);
    }

    reveal(value) {
        if (value < this.low || value > this.low + this.length)
            this.place(value - this.length / 2, this.length);
    }
}

/* Returns about `count` round numbers from `low` to `high`, which are at least `least` apart. */
function ticksFor(low, high, count, least = 0) {
    const rough = Math.max((high - low) / Math.max(count, 1), least);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find(factor => factor * power >= rough) || 10);
    const ticks = [];

    for (let i = 0; i <= count + 1; i++)
        ticks.push(Number(((Math.ceil(low / step) + i) * step).toPrecision(15)));
    return ticks.filter(tick => tick <= high);
}
