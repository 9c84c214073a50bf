//! Whether a site runs with its function, or in a lambda that is known to be kept for later.

use throwsite_model::Site;

use super::graph::{Func, Graph};
use super::guard::LONGEST_FUNCTION;
use crate::form::{Call, Expr, Function, Kind, Span};
use crate::names;
use crate::walk::descend;

/// Standard methods that keep a lambda, to run it later or on another thread.
const SCHEDULERS: &str = "\
    AfterFunc at_exit call_later call_soon catch ContinueWith define_method exceptionally finally \
    invokeLater launch nextTick on once onComplete queueMicrotask requestAnimationFrame runAsync \
    schedule scheduleAtFixedRate scheduleWithFixedDelay setImmediate setInterval setTimeout spawn \
    StartNew submit subscribe supplyAsync then thenAccept thenApply thenCompose thenRun Thread \
    whenComplete";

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
    let is_kept = |outer: &Function, lambda: &Function| {
        let is_it = |value: &Expr| matches!(value.kind, Kind::Function(at) if source.unit.functions[at as usize].span == lambda.span);
        let mut is_kept = outer.body.as_ref().is_some_and(is_it);
        let mut visit = |expr: &Expr| {
            is_kept |= match &expr.kind {
                Kind::Return(value) => is_it(value),
                // A local one is mostly called a few lines on.
                Kind::Assign(assign) => {
                    is_it(&assign.value)
                        && matches!(assign.target.kind, Kind::Member(..) | Kind::Index(_))
                }
                Kind::Call(call) => call.args.iter().any(|arg| is_it(&arg.value)) && keeps(call),
                _ => false,
            };
            !is_kept
        };
        outer.body.iter().for_each(|body| descend(body, &mut visit));
        is_kept
    };
    let inside = graph.functions_starting_in(func.file, Span::new(whole.start(), line.end()));
    let nest: Vec<_> = [func.function].into_iter().chain(inside.filter(holds_site)).collect();
    nest.windows(2).any(|pair| pair[0].span.contains(pair[1].span) && is_kept(pair[0], pair[1]))
}

/// Whether the call is to a scheduler, or adds a listener.
fn keeps(call: &Call) -> bool {
    let receiver = call.receiver.as_ref().and_then(Expr::last_name).unwrap_or_default();
    SCHEDULERS.split(' ').any(|name| *name == *call.name)
        || &*call.name == "execute" && names::has_word(receiver, &["executor", "exec"])
        || names::starts_with_word(&call.name, &["add", "register", "set"])
            && names::ends_with_word(&call.name, &["callback", "handler", "hook", "listener"])
}
