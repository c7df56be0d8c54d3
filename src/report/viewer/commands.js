/* The trace's commands, from the blocks that tools/view/commands.h describes. A row is a command's
 * place in the order of the program's calls. */

const KERNEL_HUES = [212, 28, 145, 280, 350, 180, 52, 320, 95, 245, 8, 165];

class NumberReader {
    constructor(bytes) {
        Object.assign(this, {bytes, at: 0});
    }

    get hasMore() {
        return this.at < this.bytes.length;
    }

    number() {
        let [number, weight, byte] = [0, 1, 0];

        do {
            byte = this.bytes[this.at++];
            number += (byte & 127) * weight;
            weight *= 128;
        } while (byte > 127);
        return number;
    }

    step() {
        const number = this.number();

        return number % 2 ? (1 - number) / 2 : number / 2;
    }
}

class Commands {
    constructor(description, rows, texts, deviceTimes, callTimes) {
        this.count = description.commands;
        this.signatures = description.signatures;
        this.queues = description.queues;
        this.texts = decode(texts).split("\n");
        this.prepareSignatures();
        this.readRows(new NumberReader(rows));
        Object.assign(this, this.readTimes(new NumberReader(deviceTimes), 1));
        this.calls = this.readTimes(new NumberReader(callTimes), 1000);
    }

    /* A field lists its changes: the `turns` of its signature at which it has got its `texts`. */
    prepareSignatures() {
        const names = new Map();

        for (const signature of this.signatures) {
            if (signature.kind === "launch" && !names.has(signature.name))
                names.set(signature.name, {index: names.size, launches: 0});
            Object.assign(signature, {rows: [], number: 0, isKernel: signature.kind === "launch"});
            signature.byName = signature.isKernel ? names.get(signature.name) : {launches: 0};
            signature.colour = signature.isKernel
                ? `hsl(${KERNEL_HUES[signature.byName.index % KERNEL_HUES.length]} 58% 44%)`
                : "hsl(220 7% 48%)";
            for (const field of signature.fields)
                Object.assign(field, {turns: [], texts: []});
        }
    }

    readRows(reader) {
        let [record, newText] = [0, 0];

        for (const name of ["signatureIndices", "queueIndices", "turns", "turnsByName"])
            this[name] = new Uint32Array(this.count);
        this.records = new Float64Array(this.count);
        this.numbers = new Float64Array(this.count);
        for (let row = 0; row < this.count; row++) {
            const signature = this.signatures[this.signatureIndices[row] = reader.number()];

            this.queueIndices[row] = reader.number();
            this.records[row] = record += reader.step();
            this.numbers[row] = signature.number += reader.step();
            this.turns[row] = signature.rows.length;
            this.turnsByName[row] = signature.byName.launches++;
            for (let changes = reader.number(); changes > 0; changes--) {
                const field = signature.fields[reader.number()];

                field.turns.push(signature.rows.length);
                field.texts.push((reader.number() || ++newText) - 1);
            }
            signature.rows.push(row);
        }
    }

    /* Returns nanoseconds, which are NaN for a command without times. */
    readTimes(reader, unit) {
        const starts = new Float64Array(this.count).fill(NaN);
        const durations = new Float64Array(this.count).fill(NaN);
        const hasTimes = reader.hasMore;

        for (let row = 0, end = 0; reader.hasMore; row++) {
            const duration = reader.number() - 1;

            if (duration < 0)
                continue;
            starts[row] = end + reader.step() * unit;
            durations[row] = duration * unit;
            end = starts[row] + durations[row];
        }
        return {starts, durations, hasTimes};
    }

    signatureOf(row) {
        return this.signatures[this.signatureIndices[row]];
    }

    /* Returns each field with its `text`, and with the one `before` if this command changes it. */
    fieldsOf(row) {
        const turn = this.turns[row];

        return this.signatureOf(row).fields.map(({name, type, turns, texts}, index) => {
            const change = countUpTo(turns, turn) - 1;
            const isChanged = change > 0 && turns[change] === turn;

            return {
                name,
                type,
                index,
                text: this.texts[texts[change]],
                isChanged,
                before: isChanged ? this.texts[texts[change - 1]] : "",
            };
        });
    }

    /* This is the name that the command line takes, such as "blur@3" or "read7". */
    nameOf(row) {
        const {kind, name, isKernel} = this.signatureOf(row);

        if (isKernel)
            return `${name}@${this.turnsByName[row]}`;
        return kind === "read" || kind === "write" ? kind + this.numbers[row] : kind;
    }

    queueName(index) {
        const queue = this.queues[index];

        return queue.id ? `queue ${queue.id}` : "host";
    }

    /* Returns the row of a launch, a read or a write by its number, or -1. */
    find(kind, number) {
        return this.numbers.findIndex((own, row) =>
                                          own === number && this.signatureOf(row).kind === kind);
    }
}
