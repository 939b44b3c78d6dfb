//! Reading a compiled roll term by term, and making another from it.

use super::{Node, NodeKind, unrolled};
use crate::base::error::Result;
use crate::roll::Roll;

impl Roll {
    /// Its terms, as in an [outcome's tree](crate::Outcome::tree) but with no dice rolled. Scheme has none.
    pub fn tree(&self) -> Option<Node<'_>> {
        self.ast().map(unrolled)
    }

    /// A roll with some terms replaced. `replace` is shown each term, parents first, and may give
    /// notation in the roll's dialect for it. There `{}` is the term itself, with its own parts replaced.
    ///
    /// The text, labels and comment stay. The new roll keeps the [texts](crate::Engine::set_text) that its variables held.
    ///
    /// ```
    /// use lambdice::{Engine, NodeKind};
    ///
    /// let mut engine = Engine::new();
    /// let damage = engine.compile("2d6 [slashing] + 3 # greatsword")?;
    /// let damage = damage.rewrite(|term| (term.kind() == NodeKind::Dice).then(|| "{}ro<3".into()))?;
    /// engine.set_faces([1, 5, 4]);
    /// assert_eq!(engine.roll(&damage)?.to_string(), "2d6ro<3 (1r, 4, 5) [slashing] + 3 = 12 # greatsword");
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn rewrite(&self, mut replace: impl FnMut(&Node<'_>) -> Option<String>) -> Result<Roll> {
        let tree = self.tree();
        let terms = tree
            .iter()
            .flat_map(Node::walk)
            .filter(|node| !matches!(node.kind(), NodeKind::Modifier | NodeKind::List));
        let replacements: Vec<_> =
            terms.filter_map(|term| Some((term.id, replace(term)?))).collect();
        self.changed(None, |ast| {
            replacements.iter().rev().try_for_each(|(id, text)| ast.replace(*id, text))?;
            ast.finish().map(|()| !replacements.is_empty())
        })
    }
}
