//! Past each of these, the answer is a quick refusal that names the limit.

pub const MB: usize = 1024 * 1024;

pub const SOURCE_FILE_BYTES: usize = 32 * MB;
pub const REQUEST_BYTES: usize = 16 * MB;
pub const NESTING: usize = 64;
pub const FUNCTIONS: usize = 50_000;
pub const WAITING_CALLS: usize = 1_000;

pub fn request_too_large() -> String {
    format!("The request is over the limit of {} MB.", REQUEST_BYTES / MB)
}

pub fn nested_too_deeply() -> String {
    format!("The JSON is nested past the limit of {NESTING} levels.")
}

/// Whether the JSON text nests past the limit, once `envelope` outer levels are discounted.
pub fn nests_too_deeply(json: &[u8], envelope: usize) -> bool {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(&byte) = json.get(at) {
        at += 1;
        match byte {
            b'[' | b'{' if depth >= NESTING + envelope => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => {
                while let Some(next) =
                    json.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
                {
                    at += next + 1;
                    if json[at - 1] == b'"' {
                        break;
                    }
                    at += 1;
                }
            }
            _ => {}
        }
    }
    false
}
