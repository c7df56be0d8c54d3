/* A list of any length, of which only the rows in sight are elements. */

const ROW_HEIGHT = 22;
/* Browsers cut off taller elements. A longer list moves by more than a row for a row's height. */
const MAX_LIST_HEIGHT = 8e6;

class ScrollingList {
    /* `render` makes the row at an index. `choose` gets the index that a click or a key asks for.
     */
    constructor(label, render, choose) {
        Object.assign(this, {render, choose, count: 0, chosen: -1, top: 0, scrolledTo: 0});
        this.rows = element("div.rows");
        this.spacer = element("div.spacer", {}, this.rows);
        this.node =
            element("div.list", {tabIndex: 0, role: "listbox", ariaLabel: label}, this.spacer);
        this.node.onscroll = () => this.followScroll();
        this.node.onkeydown = event => this.press(event);
        new ResizeObserver(() => this.show(this.count, this.chosen)).observe(this.node);
    }

    get visible() {
        return Math.max(Math.floor(this.node.clientHeight / ROW_HEIGHT), 1);
    }

    get lastTop() {
        return Math.max(this.count - this.visible, 0);
    }

    get scrollRange() {
        return Math.min(this.lastTop * ROW_HEIGHT, MAX_LIST_HEIGHT);
    }

    /* Scrolls only if the chosen row is out of sight. It is -1 for none. */
    show(count, chosen) {
        const isNear = Math.abs(chosen - this.chosen) === 1 && count === this.count;

        Object.assign(this, {count, chosen});
        if (chosen >= 0 && (chosen < this.top || chosen >= this.top + this.visible))
            this.top = isNear ? clamp(this.top, chosen - this.visible + 1, chosen)
                              : chosen - Math.floor(this.visible / 3);
        this.top = this.node.clientHeight ? clamp(this.top, 0, this.lastTop) : 0;
        this.rows.style.height = `${this.node.clientHeight}px`;
        this.spacer.style.height = `${this.node.clientHeight + this.scrollRange}px`;
        this.node.scrollTop = this.top / Math.max(this.lastTop, 1) * this.scrollRange;
        this.scrolledTo = this.node.scrollTop;
        this.draw();
    }

    followScroll() {
        if (this.node.scrollTop === this.scrolledTo)
            return;
        this.scrolledTo = this.node.scrollTop;
        this.top =
            Math.round(clamp(this.scrolledTo / (this.scrollRange || 1), 0, 1) * this.lastTop);
        this.draw();
    }

    draw() {
        const rows = [];

        for (let index = this.top; index < Math.min(this.top + this.visible + 1, this.count);
             index++) {
            const row = this.render(index);

            row.classList.add("row");
            row.role = "option";
            row.ariaSelected = index === this.chosen;
            /* Drawing the rows anew would undo a selection of text. */
            row.onclick = event => getSelection().isCollapsed && this.choose(index, event);
            rows.push(row);
        }
        this.rows.replaceChildren(...rows);
    }

    press(event) {
        const steps = {
            ArrowUp: -1,
            ArrowDown: 1,
            PageUp: -this.visible,
            PageDown: this.visible,
            Home: -this.count,
            End: this.count,
        };

        if (!(event.key in steps) || !this.count)
            return;
        event.preventDefault();
        this.choose(clamp(this.chosen + steps[event.key], 0, this.count - 1), event);
    }
}
