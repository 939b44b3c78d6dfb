//! The results of a message's inline rolls, as its words show them.

use crate::base::sorting::Arrange;
use crate::outcome::{Crit, Node, NodeKind, Outcome, Pool};
use crate::scheme::value::Value;

/// The result of an inline roll.
#[derive(Clone, Debug)]
pub(super) struct Shown {
    pub value: Option<Value>,
    pub text: String,
    pub crit: Crit,
    /// The number of the roll that it is, or is inside.
    pub roll: usize,
}

impl Shown {
    /// A roll on a table shows its items, and any other its value.
    fn of(outcome: &Outcome, node: &Node<'_>, roll: usize) -> Shown {
        use NodeKind::{Brackets, Inline, Label, Named, Table};
        let inner =
            node.walk().find(|node| !matches!(node.kind(), Inline | Brackets | Label | Named));
        let text = match inner.filter(|node| node.kind() == Table) {
            Some(table) => {
                table.pools().iter().flat_map(Pool::items).collect::<Vec<_>>().join(", ")
            }
            None => node.value().map(|value| value.text().into_owned()).unwrap_or_default(),
        };
        Shown { value: node.value().cloned(), text, crit: outcome.crit_of(node), roll }
    }
}

/// The inline rolls inside a roll, each after those inside it, and then the roll if it is one.
pub(super) fn of(outcome: &Outcome, roll: usize, is_inline: bool) -> Vec<Shown> {
    let tree = outcome.tree();
    let mut inline: Vec<_> = tree.walk().filter(|node| node.kind() == NodeKind::Inline).collect();
    inline.arrange_by_key(|node| node.id);
    inline
        .into_iter()
        .chain(is_inline.then_some(&tree))
        .map(|node| Shown::of(outcome, node, roll))
        .collect()
}
