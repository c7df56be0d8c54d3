/* Each kernel and kind of transfer, with its count and its times. */

function totalsOf(commands, signature, index) {
    const times = Float64Array.from(signature.rows, row => commands.durations[row])
                      .filter(time => time >= 0)
                      .sort();

    return {signature, index, times, total: times.reduce((sum, time) => sum + time, 0)};
}

class KernelsTab {
    constructor(page) {
        const commands = page.commands;
        const totals = commands.signatures.map((one, index) => totalsOf(commands, one, index));
        const titles = ["kernel or transfer", "program", "count"];

        this.page = page;
        this.whole = totals.reduce((sum, {total}) => sum + total, 0);
        totals.sort((one, other) => other.total - one.total ||
                        other.signature.rows.length - one.signature.rows.length);
        if (commands.hasTimes)
            titles.push("total", "least", "median", "most", "share");
        this.node = element(
            "section.kernels", {},
            element("table", {}, element("tr", {}, titles.map(title => element("th", {}, title))),
                    totals.map(one => this.row(one))));
    }

    row({signature, index, times, total}) {
        const {name, program, isKernel, rows} = signature;
        const share = total / (this.whole || 1);
        const bar = element("span.share");
        const cells = [
            [swatch(signature), this.page.link(`search=${encodeURIComponent(name)}@`, name)],
            isKernel && this.page.link(`kernel=${index}`, program),
            rows.length.toLocaleString("en"),
        ];

        Object.assign(bar.style, {width: `${8 * share}em`, background: signature.colour});
        if (times.length)
            cells.push(...[total, times[0], times[times.length >> 1], times.at(-1)].map(timeText),
                       [bar, ` ${(100 * share).toFixed(1)}%`]);
        return element("tr", {}, cells.map(cell => element("td", {}, cell)));
    }
}
