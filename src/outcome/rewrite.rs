//! Reading a compiled roll term by term, and making another from it.

use super::{Node, NodeKind, unrolled};
use crate::base::error::{Error, Result, variant};
use crate::base::text::excerpt;
use crate::notation::Edit;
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
        let terms =
            tree.iter().flat_map(Node::walk).enumerate().filter(|(_, node)| node.kind().is_term());
        let pairs = terms.filter_map(|(place, term)| Some((place.to_string(), replace(term)?)));
        self.edited(&Edit::Rewrite(pairs.collect()))
    }

    /// This roll with each of some changes made, in order.
    #[inline]
    pub(crate) fn with_edits(self, edits: &[Edit]) -> Result<Roll> {
        edits.iter().try_fold(self, |roll, edit| roll.edited(edit))
    }

    /// This roll with a change made. Its text stays as it was.
    ///
    /// ```
    /// use lambdice::{CriticalRule, Edit, Engine};
    ///
    /// let mut engine = Engine::new();
    /// let damage = engine.compile("2d6 + 3")?.edited(&Edit::Critical(CriticalRule::AddMax))?;
    /// engine.set_faces([1, 5]);
    /// assert_eq!(engine.roll(&damage)?.to_string(), "(2d6 (1, 5) + 12) + 3 = 21");
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn edited(&self, edit: &Edit) -> Result<Roll> {
        let Edit::Rewrite(pairs) = edit else { return self.with_tree_edited(edit) };
        let tree = self.tree();
        let nodes: Vec<_> = tree.iter().flat_map(Node::walk).collect();
        let mut texts = vec![None; nodes.len()];
        let mut done = pairs.clone();
        for ((name, text), (kept, _)) in pairs.iter().zip(&mut done) {
            let (place, notation) = name.split_once(' ').unzip();
            let Ok(place) = place.unwrap_or(name).parse::<usize>() else {
                let kind: NodeKind = variant("a kind of term", name)?;
                for (own, _) in texts.iter_mut().zip(&nodes).filter(|(_, node)| node.kind() == kind)
                {
                    own.get_or_insert(text);
                }
                continue;
            };
            let term = nodes.get(place).filter(|node| node.kind().is_term());
            let term = term.map(|term| excerpt(&term.to_string()).into_owned());
            let Some(term) = term.filter(|term| notation.is_none_or(|notation| notation == term))
            else {
                let term = notation.map_or("term".into(), |notation| format!("`{notation}`"));
                return Err(Error::value(format!("the roll has no {term} at place {place}")));
            };
            // If the edit is made again, as for an audit, it must not land on another term.
            *kept = format!("{place} {term}");
            texts[place] = Some(text);
        }
        let replacements: Vec<_> =
            (nodes.iter().zip(texts).filter(|(node, _)| node.kind().is_term()))
                .filter_map(|(node, text)| Some((node.id, text?)))
                .collect();
        self.changed(Some(&Edit::Rewrite(done)), |ast| {
            replacements.iter().rev().try_for_each(|(id, text)| ast.replace(*id, text))?;
            ast.finish().map(|()| !replacements.is_empty())
        })
    }
}
