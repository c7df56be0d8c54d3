/* What both pages need: elements, the blocks of data, and amounts in words. A trace's texts reach
 * the page only as text nodes, so none of them is ever read as markup. */

/* `name` may have classes, as in "span.kind". Children that are false or null are left out. */
function element(name, properties, ...children) {
    const [tag, ...classes] = name.split(".");
    const node = Object.assign(document.createElement(tag), properties);

    node.classList.add(...classes);
    node.append(...present(children));
    return node;
}

function present(children) {
    return children.flat(Infinity).filter(child => child || child === 0);
}

function button(text, title, onclick) {
    return element("button", {type: "button", title, onclick}, text);
}

function labelled(text, control) {
    return element("label", {}, text, " ", control);
}

/* Each choice is a value and its text. */
function menu(name, choices, value, onchange) {
    const node = element("select", {name, onchange: () => onchange(node.value)},
                         choices.map(([key, text]) => element("option", {value: key}, text)));

    node.value = value;
    return node;
}

function checkbox(name, text, checked, onchange) {
    const box = element("input", {type: "checkbox", name, checked});

    box.onchange = () => onchange(box.checked);
    return element("label", {}, box, " ", text);
}

const pageIsRead = new Promise(resolve => addEventListener("DOMContentLoaded", resolve));

/* This is for a block that comes before the script. */
async function unpack(id) {
    const text = atob(document.getElementById(id).textContent);
    const packed = new Uint8Array(text.length);

    for (let i = 0; i < text.length; i++)
        packed[i] = text.charCodeAt(i);
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpackLater(id) {
    await pageIsRead;
    return unpack(id);
}

function decode(bytes) {
    return new TextDecoder().decode(bytes);
}

function showFailure(place, error) {
    place.append(
        element("p.warning", {}, `This browser cannot show it, or the page is damaged: ${error}`));
}

function counted(count, noun, plural = noun + "s") {
    return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

function inUnits(amount, step, units) {
    let unit = 0;

    for (; unit + 1 < units.length && Math.abs(amount) >= step; unit++)
        amount /= step;
    return `${Number(amount.toPrecision(amount < 1000 ? 3 : 4))} ${units[unit]}`;
}

function bytesText(bytes) {
    return inUnits(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);
}

function timeText(nanoseconds) {
    return inUnits(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);
}

function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}

/* Returns how many of the rising numbers are at most `value`. */
function countUpTo(numbers, value) {
    let [low, high] = [0, numbers.length];

    while (low < high) {
        const middle = (low + high) >>> 1;

        if (numbers[middle] <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
