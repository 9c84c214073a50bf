//! What runtimes and operating systems say themselves.
//!
//! Their errors have no source that could be scanned, and some library always imitates them.

use std::sync::LazyLock;

use throwsite_model::Template;

use crate::fit::{Window, fit};
use crate::place::last_segment;
use crate::{Wording, words};

/// Programs print these in either case.
const SYSTEM: &str = "
    Address already in use | Argument list too long | Bad file descriptor | Broken pipe
    Cannot allocate memory | Cannot assign requested address | Connection refused
    Connection reset by peer | Connection timed out | Device or resource busy | Directory not empty
    Disk quota exceeded | Exec format error | File exists | File name too long | File too large
    Input/output error | Interrupted system call | Invalid argument | Invalid cross-device link
    Is a directory | Name or service not known | Network is unreachable | No child processes
    No route to host | No space left on device | No such device or address
    No such file or directory | No such process | Not a directory | Operation canceled
    Operation not permitted | Operation not supported | Operation timed out | Permission denied
    Read-only file system | Resource temporarily unavailable | Software caused connection abort
    Stale file handle | Temporary failure in name resolution | Text file busy
    Too many levels of symbolic links | Too many open files | Transport endpoint is not connected";

/// Python's, then JavaScript's, then those of other runtimes.
const RUNTIME: &str = "
    {a} object has no attribute {b} | type object {a} has no attribute {b}
    module {a} has no attribute {b} | {a} object is not subscriptable
    type {a} is not subscriptable | {a} object is not callable | {a} object is not iterable
    {a} object is not an iterator | argument of type {a} is not iterable
    {a} object does not support item assignment | {a} object does not support item deletion
    {a} object cannot be interpreted as an integer | object of type {a} has no len()
    {a} missing {b} required positional argument
    {a} missing {b} required positional arguments: {c} and {d}
    {a} missing {b} required keyword-only argument | {a} got an unexpected keyword argument {b}
    {a} got multiple values for argument {b} | {a} takes no keyword arguments
    {a} takes no arguments | {a} takes {b} positional arguments but {c} were given
    {a} takes {b} positional argument but {c} were given
    {a} takes {b} positional arguments but {c} was given
    {a} takes from {b} to {c} positional arguments but {d} were given
    unsupported operand type(s) for {a}: {b} and {c} | bad operand type for {a}
    {a} not supported between instances of {b} and {c} | can only concatenate {a} to {b}
    unhashable type: {a} | name {a} is not defined | No module named {a}
    cannot import name {a} from {b} | {a} index out of range | list assignment index out of range
    {a} indices must be integers | pop from empty list | cannot unpack non-iterable {a} object
    division by zero | float division by zero | integer division or modulo by zero
    maximum recursion depth exceeded | dictionary changed size during iteration
    a bytes-like object is required, not {a} | expected str, bytes or os.PathLike object, not {a}
    UnicodeDecodeError: {a} | {a} codec can't decode byte {b}
    not enough arguments for format string | not all arguments converted during string formatting

    Cannot read properties of {a} | Cannot read property {a} of {b} | {a} is not a function
    Cannot set properties of undefined (setting {a}) | Cannot set properties of null (setting {a})
    {a} is not a constructor | {a} is not defined | {a} is not iterable | Cannot find module {a}
    Cannot convert undefined or null to object | Maximum call stack size exceeded
    Unexpected end of JSON input | Invalid array length | Invalid time value
    Assignment to constant variable

    / by zero | Java heap space | class {a} cannot be cast to class {b} | divided by 0
    undefined method {a} for {b} | stack level too deep | Segmentation fault
    Object reference not set to an instance of an object
    invalid memory address or nil pointer dereference";

/// The only ones that a runtime raises with one of `REFUSALS`, which programs use for their own.
const REFUSED: &str = "
    {a} is not in list | too many values to unpack (expected {a}) | math domain error
    not enough values to unpack (expected {a}, got {b}) | negative shift count
    invalid literal for int() with base {a} | could not convert string to float: {a}
    I/O operation on closed file | wrong number of arguments (given {a}, expected {b})";
const REFUSALS: &str =
    "ArgumentError ArgumentException IllegalArgumentException IllegalStateException ValueError";

/// The error classes of Python and JavaScript that other languages seldom name theirs after.
const CLASSES: &str = "AssertionError AttributeError ConnectionRefusedError ConnectionResetError \
    FileExistsError FileNotFoundError ImportError IndexError KeyError ModuleNotFoundError \
    NameError NotImplementedError OSError OverflowError PermissionError RangeError \
    ReferenceError RuntimeError TypeError ValueError ZeroDivisionError";

/// Whether a runtime prints this text with this class, and the wording that fits it has no word
/// besides.
pub(crate) fn says_the_same(wording: &Wording, window: Window, class: Option<&str>) -> bool {
    static LISTS: LazyLock<[Vec<Message>; 3]> =
        LazyLock::new(|| [SYSTEM, RUNTIME, REFUSED].map(Message::all));
    let [system, runtime, refused] = &*LISTS;
    let own = words::words(wording.spelling());
    let has_it = |messages: &[Message], minds_case: bool| {
        let alike = messages.iter().filter(|it| own.iter().all(|word| it.words.contains(word)));
        let mut fits = alike.filter_map(|message| fit(&message.wording, window));
        fits.any(|fit| fit.near.is_none() || !minds_case)
    };
    let is_refusal = REFUSALS.split(' ').any(|known| Some(known) == class);
    has_it(refused, true) || (!is_refusal && (has_it(system, false) || has_it(runtime, true)))
}

struct Message {
    wording: Wording,
    words: Vec<String>,
}

impl Message {
    fn all(list: &str) -> Vec<Message> {
        let messages = list.split(['|', '\n']).map(str::trim).filter(|it| !it.is_empty());
        let spellings = messages.map(|message| Wording::spell(&Template::parse(message)));
        spellings
            .map(|it| Message { words: words::words(&it), wording: Wording::new(it) })
            .collect()
    }
}

/// Whether a class belongs to a language with exceptions, rather than to C, Go or Rust.
pub(crate) fn is_exception(class: &str) -> bool {
    let name = last_segment(class);
    name.strip_suffix("Exception").is_some_and(|kind| !kind.is_empty())
        || CLASSES.split(' ').any(|known| known == name)
}
