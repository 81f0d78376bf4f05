//! Nested scopes of names.

use rustc_hash::FxHashMap;

use crate::front::c::token::Symbol;

/// What names mean at the current point. A look-up costs the same at any depth.
pub struct Scopes<T> {
    /// Each meaning, and the depth of the scope that gave it.
    visible: FxHashMap<Symbol, (usize, T)>,
    /// What each declaration hid, to be restored when its scope ends.
    hidden: Vec<(Symbol, Option<(usize, T)>)>,
    starts: Vec<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), hidden: Vec::new(), starts: Vec::new() }
    }
}

impl<T> Scopes<T> {
    pub fn enter(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or_default();
        for (name, meaning) in self.hidden.drain(start..).rev() {
            match meaning {
                Some(meaning) => self.visible.insert(name, meaning),
                None => self.visible.remove(&name),
            };
        }
    }

    /// How many scopes are open inside the program's.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let old = self.visible.insert(name, (self.depth(), meaning));
        self.hidden.push((name, old));
    }

    pub fn get(&self, name: Symbol) -> Option<&T> {
        self.visible.get(&name).map(|entry| &entry.1)
    }

    /// The meaning of `name`, if the innermost scope gave it.
    pub fn get_innermost(&self, name: Symbol) -> Option<&T> {
        self.visible.get(&name).filter(|entry| entry.0 == self.depth()).map(|entry| &entry.1)
    }
}
