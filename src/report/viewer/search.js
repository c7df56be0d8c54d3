/* Finds the commands that match all words of a query. Each kind of word sets a flag in `hits` for
 * each row that matches it. */

const SEARCH_HELP = [
    ["blur", "a part of a kernel's name, a value or a call site"],
    ["17, 17-20", "launches by number"],
    ["blur@3, blur@3-9", "a kernel's own launches, from 0"],
    ["read3, write0", "an output or an upload"],
    ["radius=3, radius>2, radius!=3", "an argument's value; also global, local and queue"],
    ["#7", "all that uses buffer or image 7"],
    ["changed:radius", "where it differs from the kernel's previous launch"],
    ["-blur", "all but those"],
];

function markRows(hits, rows, first = 0, end = rows.length) {
    for (let turn = first; turn < end; turn++)
        hits[rows[turn]] = 1;
}

/* Looks at each distinct text once, and then at the fields' changes. */
function markValues(commands, hits, takesField, takesText) {
    const verdicts = new Int8Array(commands.texts.length);

    for (const {fields, rows} of commands.signatures) {
        for (const {turns, texts} of fields.filter(takesField)) {
            for (let change = 0; change < texts.length; change++) {
                const text = texts[change];

                verdicts[text] = verdicts[text] || (takesText(commands.texts[text]) ? 1 : -1);
                if (verdicts[text] > 0)
                    markRows(hits, rows, turns[change], turns[change + 1] ?? rows.length);
            }
        }
    }
}

function markNumbered(commands, hits, takesSignature, numbers, first, last) {
    const [low, high] = [Number(first), last === "" ? Infinity : Number(last ?? first)];

    for (const {rows} of commands.signatures.filter(takesSignature))
        for (const row of rows)
            hits[row] = numbers[row] >= low && numbers[row] <= high;
}

function markComparison(commands, hits, name, operator, value) {
    const number = value === "" ? NaN : Number(value);
    const isEqual = text => text.toLowerCase() === value || (text !== "" && +text === number) ||
        (value[0] === "#" && text.includes(`${value} `));
    const takes = {
        "=": isEqual,
        "!=": text => !isEqual(text),
        "<": text => parseFloat(text) < number,
        ">": text => parseFloat(text) > number,
        "<=": text => parseFloat(text) <= number,
        ">=": text => parseFloat(text) >= number,
    }[operator];

    markValues(commands, hits, field => field.name.toLowerCase() === name, takes);
    if (name === "queue") {
        const isTaken = commands.queues.map(queue => takes(String(queue.id)));

        commands.queueIndices.forEach((queue, row) => hits[row] |= isTaken[queue]);
    }
}

function markChanges(commands, hits, name) {
    for (const {fields, rows} of commands.signatures)
        for (const {turns} of fields.filter(field => !name || field.name.toLowerCase() === name))
            turns.slice(1).forEach(turn => hits[rows[turn]] = 1);
}

function markWord(commands, hits, word) {
    const isNamed = name => signature => signature.name.toLowerCase() === name;
    let parts;

    if ((parts = /^@?(\d+)(?:-(\d*))?$/.exec(word))) {
        markNumbered(commands, hits, signature => signature.isKernel, commands.numbers, parts[1],
                     parts[2]);
    } else if ((parts = /^(.+)@(?:(\d+)(?:-(\d*))?)?$/.exec(word))) {
        markNumbered(commands, hits, isNamed(parts[1]), commands.turnsByName, parts[2] ?? 0,
                     parts[2] ? parts[3] : "");
    } else if ((parts = /^(\w+)(!=|<=|>=|=|<|>)(.*)$/.exec(word))) {
        markComparison(commands, hits, ...parts.slice(1));
    } else if ((parts = /^changed:(.*)$/.exec(word))) {
        markChanges(commands, hits, parts[1]);
    } else if (/^#\d+$/.test(word)) {
        markValues(commands, hits, () => true,
                   text => text.includes(`${word} `) || text.endsWith(word));
    } else {
        if ((parts = /^(read|write)(\d+)$/.exec(word)))
            markNumbered(commands, hits, isNamed(parts[1]), commands.numbers, parts[2]);
        for (const {name, rows} of commands.signatures)
            markRows(hits, name.toLowerCase().includes(word) ? rows : []);
        markValues(commands, hits, () => true, text => text.toLowerCase().includes(word));
    }
}

/* Returns a flag for each row. */
function search(commands, query) {
    const matches = new Uint8Array(commands.count).fill(1);

    for (const word of present(query.toLowerCase().split(/\s+/))) {
        const isExcluded = /^-[^\d.]/.test(word) ? 1 : 0;
        const hits = new Uint8Array(commands.count);

        markWord(commands, hits, word.slice(isExcluded));
        for (let row = 0; row < hits.length; row++)
            matches[row] &= hits[row] ^ isExcluded;
    }
    return matches;
}
