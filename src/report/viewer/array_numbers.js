/* An array's numbers as a table. Each is a part of an ArrayView, with `node`, `controls` and a
 * `refresh` that follows the view's cursor. */

const INDEX_DIGITS = 11;

function numberCell(arrays, side, index, inHex) {
    const cell = element("span", {}, arrays.text(side, index, inHex));

    cell.classList.toggle(
        "special",
        arrays.isKnown(side, index) && !Number.isFinite(arrays.sides[side].values[index]));
    return cell;
}

/* One array, with as many numbers in a row as fit. */
class NumberGrid {
    constructor(view) {
        this.view = view;
        this.list = new ScrollingList("Numbers", row => this.render(row),
                                      (row, event) => this.choose(row, event));
        this.node = element("div.numbers.grid", {}, this.list.node);
        this.controls = checkbox("hex", "hex", view.inHex, checked => {
            view.inHex = checked;
            this.refresh();
        });
        this.columns = 1;
        new ResizeObserver(() => this.refresh()).observe(this.node);
    }

    refresh() {
        const {arrays, lanes, cursor, inHex} = this.view;
        const digits = 2 + (inHex ? 2 * arrays.type.size : arrays.type.digits);
        const ruler = document.createElement("canvas").getContext("2d");

        ruler.font = getComputedStyle(this.node).font;
        const room = this.list.node.clientWidth / ruler.measureText("0").width - INDEX_DIGITS - 2;
        for (this.columns = lanes % 3 ? 1 : 3; 2 * this.columns * digits <= room;)
            this.columns *= 2;
        this.node.style.setProperty("--columns",
                                    `${INDEX_DIGITS}ch repeat(${this.columns}, ${digits}ch)`);
        this.list.show(Math.ceil(arrays.count / this.columns), Math.floor(cursor / this.columns));
    }

    render(row) {
        const {arrays, cursor, inHex} = this.view;
        const first = row * this.columns;
        const node = element("div", {}, element("span.index", {}, arrays.base + first));

        for (let index = first; index < Math.min(first + this.columns, arrays.count); index++) {
            const cell = node.appendChild(numberCell(arrays, 0, index, inHex));

            cell.dataset.column = index - first;
            cell.classList.toggle("cursor", index === cursor);
        }
        return node;
    }

    choose(row, event) {
        const column = event.target.dataset.column ?? this.view.cursor % this.columns;

        this.view.moveCursor(row * this.columns + Number(column));
    }
}

/* Both sides, with one element in a row. */
class NumberPairs {
    constructor(view) {
        const titles = [
            "element", view.hasRows ? "x, y" : "", "baseline", "candidate", "difference",
            view.arrays.type.isReal ? "ULP" : "", "baseline bits", "candidate bits"
        ];
        const head = element("div.row.head", {}, titles.map(title => element("span", {}, title)));

        this.view = view;
        this.list = new ScrollingList("Both sides' numbers", row => this.render(this.indexOf(row)),
                                      row => view.moveCursor(this.indexOf(row)));
        this.node = element("div.numbers.pairs", {}, head, this.list.node);
        this.node.classList.toggle("long", view.arrays.type.size === 8);
        this.controls = checkbox("differing", "only differing", view.onlyDiffering, checked => {
            view.onlyDiffering = checked;
            this.refresh();
        });
    }

    indexOf(row) {
        return this.view.onlyDiffering ? this.view.arrays.differing[row] : row;
    }

    refresh() {
        const {arrays, cursor, onlyDiffering} = this.view;

        if (onlyDiffering)
            this.list.show(arrays.differing.length, countUpTo(arrays.differing, cursor) - 1);
        else
            this.list.show(arrays.count, cursor);
    }

    render(index) {
        const arrays = this.view.arrays;

        return element(
            `div.${["equal", "passes", "wrong"][arrays.states[index]]}`, {},
            element("span.index", {}, arrays.base + index),
            element("span.index", {}, this.view.placeText(index)),
            [0, 1].map(side => numberCell(arrays, side, index, false)),
            element("span", {}, arrays.differenceText(index)),
            element("span", {}, arrays.ulpText(index)),
            [0, 1].map(side => element("span.index", {}, arrays.text(side, index, true))));
    }
}
