//! Faces that are not all integers: symbols, cards and the like.
//!
//! A die with such faces holds a *code*, the rank of its face in a palette. Whatever
//! ranks or matches integers then works on any faces.

use std::sync::Arc;

use crate::base::limits::SIDES;
use crate::base::sorting::Arrange;
use crate::scheme::value::Value;

/// Distinct faces in [`Value`]'s order. Their codes count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Palette {
    faces: Arc<[Value]>,
    size: usize,
}

/// The integer that a face is, if a die can show that as itself.
pub(crate) fn as_integer(face: &Value) -> Option<i64> {
    face.as_i64().filter(|n| n.unsigned_abs() <= SIDES as u64)
}

impl Palette {
    pub fn new(faces: impl IntoIterator<Item = Value>) -> Palette {
        let mut faces: Vec<Value> = faces.into_iter().collect();
        faces.arrange_by(Ord::cmp);
        faces.dedup();
        Palette { size: faces.iter().map(Value::size).sum(), faces: faces.into() }
    }

    /// What dice hold for these faces, and the palette if any face needs one.
    pub fn encode(faces: &[Value]) -> (Option<Palette>, Vec<i64>) {
        if let Some(integers) = faces.iter().map(as_integer).collect() {
            return (None, integers);
        }
        let palette = Palette::new(faces.iter().cloned());
        let codes = faces.iter().map(|face| palette.code(face)).collect();
        (Some(palette), codes)
    }

    /// The code of one of its faces.
    pub fn code(&self, face: &Value) -> i64 {
        self.faces.partition_point(|own| own < face) as i64 + 1
    }

    pub fn face(&self, code: i64) -> &Value {
        &self.faces[code as usize - 1]
    }

    pub fn faces(&self) -> &[Value] {
        &self.faces
    }

    pub fn size(&self) -> usize {
        self.size
    }
}
