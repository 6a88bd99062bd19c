//! Puts a page together from the files in `page/` and its data.
//!
//! Data is JSON in elements that the browser does not run. Each version, function and layout has
//! its own, so that only those on show are parsed. No `<` is written in them, so none can end early.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::layout::{self, Flow};
use crate::{Page, Version};

const MARKUP: &str = include_str!("../page/page.html");
const STYLE: &str = include_str!("../page/page.css");
/// They share one scope, and each uses only those before it.
const SCRIPTS: [&str; 9] = [
    include_str!("../page/dom.js"),
    include_str!("../page/data.js"),
    include_str!("../page/selection.js"),
    include_str!("../page/listings.js"),
    include_str!("../page/geometry.js"),
    include_str!("../page/viewport.js"),
    include_str!("../page/drawing.js"),
    include_str!("../page/graph-pane.js"),
    include_str!("../page/main.js"),
];

/// What the list of versions says of one, and the layout of each of its pictures.
#[derive(Serialize)]
struct Summary<'a> {
    function: usize,
    name: &'a str,
    file: &'a str,
    entry: &'a str,
    is_library: bool,
    is_discarded: bool,
    failures: u64,
    layouts: Vec<usize>,
}

impl Page {
    /// The whole page. It asks for nothing else.
    pub fn to_html(&self) -> String {
        let mut flows = FxHashMap::default();
        let summaries: Vec<_> =
            self.versions.iter().map(|version| self.summary(version, &mut flows)).collect();
        let mut flows: Vec<_> = flows.iter().collect();
        flows.sort_unstable_by_key(|&(_, number)| number);
        let layouts = layout::lay_out(&Vec::from_iter(flows.into_iter().map(|(flow, _)| flow)));

        let (head, tail) = MARKUP.split_once("</body>").expect("the markup has a body");
        let mut html = head.replacen("</head>", &format!("<style>\n{STYLE}</style>\n</head>"), 1);
        embed(&mut html, "page", self);
        embed(&mut html, "summaries", &summaries);
        embed_each(&mut html, "function", &self.functions);
        embed_each(&mut html, "version", &self.versions);
        embed_each(&mut html, "layout", &layouts);
        html + "<script type=\"module\">\n" + &SCRIPTS.join("\n") + "</script>\n</body>" + tail
    }

    /// Also gives a number to each flow that is new.
    fn summary<'a>(
        &'a self,
        version: &'a Version,
        flows: &mut FxHashMap<Flow<'a>, usize>,
    ) -> Summary<'a> {
        let function = &self.functions[version.function];
        let failures = version.departures.iter().filter(|it| it.is_failure);
        let number = |picture| {
            let next = flows.len();
            *flows.entry(Flow::of(picture)).or_insert(next)
        };
        Summary {
            function: version.function,
            name: &function.name,
            file: &function.file,
            entry: &version.entry,
            is_library: version.is_library,
            is_discarded: version.is_discarded,
            failures: failures.map(|it| it.count).sum(),
            layouts: version.graphs.pictures.iter().map(number).collect(),
        }
    }
}

fn embed_each(html: &mut String, kind: &str, items: &[impl Serialize]) {
    for (index, item) in items.iter().enumerate() {
        embed(html, &format!("{kind}-{index}"), item);
    }
}

fn embed(html: &mut String, name: &str, data: &impl Serialize) {
    let json = serde_json::to_string(data).expect("all keys are numbers");
    // In JSON, a `<` can only be within a string, where this escape means the same.
    let json = json.replace('<', "\\u003c");
    html.extend([
        "<script type=\"application/json\" id=\"data-",
        name,
        "\">",
        &json,
        "</script>\n",
    ]);
}
