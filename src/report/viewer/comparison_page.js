/* Adds both sides' values to each culprit of a comparison. All else on that page needs no script.
 */

/* replay/worker/run/excerpt.h describes the block. */
async function readExcerpt(id) {
    const bytes = await unpackLater(id);
    const begin = bytes.indexOf(10) + 1;
    const data = JSON.parse(decode(bytes.subarray(0, begin)));
    const expected = bytes.slice(begin, begin + data.held);
    const actual = bytes.slice(begin + data.held, begin + 2 * data.held);

    for (let i = 0; i < data.held; i++)
        actual[i] ^= expected[i];
    return {...data, sides: [expected, actual], wrong: bytes.subarray(begin + 2 * data.held)};
}

/* Where the page has a part of a large buffer, this shows where all of it is wrong. */
function overviewOf(data) {
    const partSize = data.size / data.overview.length;
    const most = Math.max(...data.overview);
    const parts = data.overview.map((count, part) => {
        const node = element("span", {title: counted(count, "wrong element")});

        node.style.setProperty("--share", count ? `${25 + 75 * count / most}%` : "0%");
        node.classList.toggle(
            "held", (part + 1) * partSize > data.start && part * partSize < data.start + data.held);
        return node;
    });

    return [
        element("div.overview", {role: "img", ariaLabel: "Where the buffer is wrong"}, parts),
        element("p.note", {},
                `The bars show where the whole ${bytesText(data.size)} are wrong. The page holds `,
                `the shaded ${bytesText(data.held)} around the first wrong element; `,
                element("code", {}, "clreplay run --save"), " writes all of a buffer."),
    ];
}

async function showValues(place) {
    const data = await readExcerpt(place.dataset.block);

    place.replaceChildren(...(data.held < data.size ? overviewOf(data) : []),
                          new ArrayView(data).node);
}

/* A page may have hundreds of culprits, so each is unpacked when it comes near the screen. */
const nearScreen = new IntersectionObserver(entries => {
    for (const {target} of entries.filter(entry => entry.isIntersecting)) {
        nearScreen.unobserve(target);
        showValues(target).catch(error => showFailure(target, error));
    }
}, {rootMargin: "100% 0px"});

for (const place of document.querySelectorAll(".values")) {
    place.classList.add("scripted");
    nearScreen.observe(place);
}
