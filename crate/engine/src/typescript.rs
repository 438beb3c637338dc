//! The package's TypeScript declarations, written from the jobs' own types.

use crate::{JobError, Jobs, Result, Run};
use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use ts_rs::{Config, TS, TypeVisitor};

/// The text of each declaration file: one for each area, and `jobs.d.ts`, which joins them.
pub fn declarations() -> Result<BTreeMap<String, String>> {
    let mut areas = Areas::default();
    crate::list(&mut areas);
    let (mut files, mut imports, mut joined) = (BTreeMap::new(), String::new(), Vec::new());
    for (name, area) in areas.0 {
        if let Some(clash) = area.clashes.first() {
            return Err(JobError::input(format!(
                "two types in {name} are named {clash}: give one #[ts(rename)]"
            )));
        }
        let types: String = area.types.into_values().collect();
        files.insert(
            format!("{name}.d.ts"),
            format!("{types}export interface AreaJobs {{\n{}}}\n", area.jobs),
        );
        imports += &format!("import type {{ AreaJobs as {name} }} from \"./{name}.js\";\n");
        joined.push(name);
    }
    files.insert(
        "jobs.d.ts".into(),
        format!("{imports}export interface Jobs extends {} {{}}\n", joined.join(", ")),
    );
    Ok(files)
}

#[derive(Default)]
struct Areas(BTreeMap<&'static str, Area>);

#[derive(Default)]
struct Area {
    jobs: String,
    types: BTreeMap<String, String>,
    seen: HashSet<TypeId>,
    clashes: Vec<String>,
}

fn config() -> Config {
    Config::new().with_large_int("number")
}

impl Jobs for Areas {
    fn add<Q: TS + 'static, P: TS + 'static, R: TS + 'static, F>(
        &mut self,
        name: &'static str,
        _: impl FnOnce(Q, Run<P>) -> F,
    ) {
        let area = self.0.entry(name.split('.').next().unwrap_or(name)).or_default();
        area.visit::<Q>();
        area.visit::<P>();
        area.visit::<R>();
        let [request, progress, report] = [Q::name, P::name, R::name].map(|name| name(&config()));
        area.jobs += &format!(
            "  {name:?}: {{ request: {request}; progress: {progress}; report: {report} }};\n"
        );
    }
}

impl TypeVisitor for Area {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        // Only types with a declaration of their own have a path.
        if T::output_path().is_some() {
            let (name, text) = (
                T::ident(&config()),
                format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&config())),
            );
            if self.types.insert(name.clone(), text.clone()).is_some_and(|other| other != text) {
                self.clashes.push(name);
            }
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}
