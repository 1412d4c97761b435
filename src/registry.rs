//! The list of handlers that scenarios choose from.

use std::sync::Arc;

use straggler_core::error::{Error, Result, choose};
use straggler_core::kind::{COMMON, Kind};

/// The keys of a `[[handler]]` that are no parameters.
pub(crate) const OWN_KEYS: [&str; 3] = ["kind", "name", "optional"];

/// The kinds of handler that a scenario can name. The default holds those that ship.
#[derive(Clone)]
pub struct Registry {
    kinds: Vec<Arc<Kind>>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { kinds: straggler_handlers::kinds().into_iter().map(Arc::new).collect() }
    }
}

impl Registry {
    /// Adds a kind. It takes the place of one with the same name, so a kind that ships later breaks no program.
    ///
    /// # Errors
    /// If a parameter has a default that it would refuse, or a name that every handler or `runs.csv` has already.
    ///
    /// ```
    /// use straggler::{Family, FixedWait, Kind, Registry};
    ///
    /// let mut registry = Registry::default();
    /// registry.add(Kind::new("hasty", Family::Custom, "Never waits", |_, _| Ok(FixedWait::Timeout(0))))?;
    /// assert!(registry.kinds().any(|kind| kind.name == "hasty"));
    /// # Ok::<(), straggler::Error>(())
    /// ```
    pub fn add(&mut self, kind: Kind) -> Result<&mut Self> {
        let mut taken: Vec<_> = ["variant", "setting", "handler", "family", "replication"].into();
        taken.extend(OWN_KEYS);
        taken.extend(COMMON.iter().map(|common| common.name.as_str()));
        for parameter in &kind.parameters {
            let refuse = |why| Error::input(format!("the parameter `{}` of `{}`: {why}", parameter.name, kind.name));
            if taken.contains(&parameter.name.as_str()) {
                return Err(refuse("this name is taken. Choose another".into()));
            }
            parameter.default.as_deref().map(|text| parameter.parse(text)).transpose().map_err(refuse)?;
            taken.push(&parameter.name);
        }
        self.kinds.retain(|known| known.name != kind.name);
        self.kinds.push(Arc::new(kind));
        Ok(self)
    }

    /// In the order in which `straggler handlers` lists them.
    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().map(|kind| &**kind)
    }

    pub(crate) fn find(&self, name: &str) -> Result<Arc<Kind>, String> {
        let choices = Vec::from_iter(self.kinds.iter().map(|kind| (kind.name.as_str(), kind)));
        choose("handler kind", name, &choices).cloned()
    }
}
