//! Whether a site runs with its function, or in a lambda that may run later.

use throwsite_model::Site;

use super::graph::{Func, Graph};
use super::guard::LONGEST_FUNCTION;
use super::walk::descend;
use crate::form::{Expr, Function, Kind, Span};

/// Standard methods that are done with a lambda when they return. The lazy ones among them, such
/// as `map`, are nearly always drained in the same statement.
const EAGER: &str = "\
    all allMatch also and_then any anyMatch apply collect compute computeIfAbsent computeIfPresent \
    each each_pair each_value each_with_index each_with_object every fetch filter find flatMap \
    flat_map fold foldLeft for_each forEach ForEach foreach getOrElse getOrPut ifPresent inject let \
    loop map map_err mapIndexed merge ok_or_else or_else orElseGet orElseThrow reduce repeat select \
    some sort synchronize synchronized tap times Try try_for_each unwrap_or_else use with \
    with_context withLock";

pub(super) fn is_deferred<'a>(graph: &Graph<'_, 'a>, func: Func<'a>, site: &Site) -> bool {
    let (source, whole) = (&graph.symbols.sources[func.file], func.function.span);
    if whole.of(source.text).len() > LONGEST_FUNCTION {
        return false;
    }
    let line = graph.lines(func.file).span(site.start_line);
    // A lambda that starts on the site's line may instead be inside the site, or beside it.
    let holds_site = |lambda: &&Function| {
        lambda.name.is_none()
            && whole.contains(lambda.span)
            && lambda.span.end() > line.start()
            && (lambda.span.start() < line.start()
                || !site.message.is_empty() && lambda.span.of(source.text).contains(&site.message))
    };
    let runs_at_once = |outer: &Function, lambda: &Function| {
        let is_it = |value: &Expr| matches!(value.kind, Kind::Function(at) if source.unit.functions[at as usize].span == lambda.span);
        let mut is_eager = false;
        let mut visit = |expr: &Expr| {
            if let Kind::Call(call) = &expr.kind
                && call.args.iter().any(|arg| is_it(&arg.value))
            {
                is_eager = EAGER.split(' ').any(|name| *name == *call.name);
            }
            true
        };
        outer.body.iter().for_each(|body| descend(body, &mut visit));
        is_eager
    };
    let inside = graph.functions_starting_in(func.file, Span::new(whole.start(), line.end()));
    let nest: Vec<_> = [func.function].into_iter().chain(inside.filter(holds_site)).collect();
    nest.windows(2)
        .any(|pair| pair[0].span.contains(pair[1].span) && !runs_at_once(pair[0], pair[1]))
}
