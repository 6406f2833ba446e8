//! The prompts to give an image chat, and the checklist that `hatch --init` writes.

use super::strip::Strip;
use crate::pet::row::Row;

pub const CHECKLIST_NAME: &str = "checklist.md";

const BLANK_DESCRIPTION: &str = "[DESCRIBE IT HERE, AND NAME AN ART STYLE]";

const DESIGN: &str = "\
Show it once, from head to foot, standing and facing me. It will be seen about as large as a \
thumb, so give it a big expressive face, a compact body, a few strong colours and a clear outline.";

const GAZE: &str = "\
It stands facing me and follows a fly with its eyes and a slight turn of its head. Its pupils \
must move: put them at the side of each eye that is nearest the fly, in a new place in every \
frame. Keep both eyes wide open, even when it looks down, and draw no eyelids. Its body and feet \
never move. Do not draw the fly.";

const BACKGROUND: &str = "\
Fill the background with one flat colour: pure green, #00FF00. If the character has any bright \
green in it, use pure magenta, #FF00FF, instead. Leave out floors, shadows, glows, blur, frames, \
captions and numbers.";

const CHECKLIST: &str = "\
# Making your pet

Any chat that draws pictures will do, even a free one that allows only two uploads. Keep to one
conversation: the chat then has the character already, and the strips need no upload.

- [ ] Describe your character in `prompts/character.txt`, and send that. To base it on a photo, attach
      the photo (upload 1). Ask for changes until you like it, then save the picture here as
      `character.png`.

For each strip, send the prompt, count the poses, and save the picture here. It may be a PNG, a JPEG
or a WebP of any size. If the character starts to change, or you go on in a new conversation, attach
`character.png` to the next prompt only (upload 2).

";

const LAST_STEPS: &str = "
Then, in this folder:

- [ ] `deskimp hatch .` makes the pet, or names the strips to ask for again.
- [ ] `deskimp preview FOLDER`, with the folder that it names, shows every animation.
- [ ] `deskimp hatch . --install` adds it to your pets.
";

/// Each file's path, relative to the folder of strips, and its text.
pub fn files() -> Vec<(String, String)> {
    let subject = "our character (the one attached, or else the one from this conversation)";
    let prompts = Strip::all().map(|strip| (strip.name(), poses_of(subject, strip)));
    let prompts = prompts.chain([("character", character(BLANK_DESCRIPTION))]);
    let prompts = prompts.map(|(name, text)| (format!("prompts/{name}.txt"), text));
    prompts.chain([(CHECKLIST_NAME.into(), checklist())]).collect()
}

/// The prompt for the character's picture, which every strip is then drawn from.
pub fn character(description: &str) -> String {
    let description = description.trim().trim_end_matches('.');
    format!(
        "Design a mascot that will live on my desktop: {description}.\n\n{DESIGN}\n\n{BACKGROUND}\n"
    )
}

/// The prompt for a strip, to send with the character's picture. The description may be empty.
pub fn strip(description: &str, strip: Strip) -> String {
    match description.trim().trim_end_matches('.') {
        "" => poses_of("the attached character", strip),
        description => poses_of(&format!("the attached character ({description})"), strip),
    }
}

/// The prompt for a strip whose last picture had these faults.
pub fn redraw(description: &str, strip: Strip, faults: &[String]) -> String {
    let faults: String = faults.iter().map(|fault| format!("- {fault}\n")).collect();
    let prompt = self::strip(description, strip);
    format!("{prompt}\nThe last attempt had these faults. Avoid them this time:\n{faults}")
}

fn checklist() -> String {
    let line = |strip: Strip| {
        let remark = match strip {
            Strip::Row(Row::RunningLeft) => " Optional: without it, running-right is mirrored.",
            Strip::Row(Row::Working) => " This one is at work, not on the move.",
            Strip::Row(_) => "",
            Strip::GazeRight => " Optional: it lets the pet watch your pointer.",
            Strip::GazeLeft => " Optional: without it, look-row-9 is mirrored.",
        };
        let (name, count) = (strip.name(), strip.pose_count());
        format!("- [ ] `prompts/{name}.txt`: {count} poses, as `{name}.png`.{remark}\n")
    };
    [CHECKLIST, &Strip::all().map(line).collect::<String>(), LAST_STEPS].concat()
}

fn poses_of(subject: &str, strip: Strip) -> String {
    let (count, action) = (strip.pose_count(), action(strip));
    let lines = if count == 8 {
        "in two lines of four, to be read like a page"
    } else {
        "side by side in one line"
    };
    let gaze = if strip.is_gaze() { format!("{GAZE} ") } else { String::new() };
    format!(
        "Draw {subject} exactly {count} times in one wide picture, {lines}. These are \
         the frames of an animation.\n\n{gaze}{action}\n\nKeep its design, colours, proportions and art \
         style, and draw it equally large every time, from head to foot. The drawings in a line \
         share one unseen ground. Leave wide empty space around each, so that none touches another \
         or the picture's edge. Keep any prop small and close to the body.\n\n{BACKGROUND}\n"
    )
}

fn action(strip: Strip) -> &'static str {
    match strip {
        Strip::Row(Row::Idle) => {
            "It stands facing me and barely moves: 1 at ease with open eyes, 2 breathing in, 3 \
             blinking, 4 eyes open again, 5 breathing out, 6 almost as in 1."
        }
        Strip::Row(Row::RunningRight) => {
            "It runs on the spot toward the right of the picture. Frames 1 to 4 are one stride \
             (land, sink, push off, fly), and 5 to 8 are the same on the other leg."
        }
        Strip::Row(Row::RunningLeft) => {
            "It runs on the spot toward the left of the picture. Frames 1 to 4 are one stride \
             (land, sink, push off, fly), and 5 to 8 are the same on the other leg."
        }
        Strip::Row(Row::Waving) => {
            "It faces me and says hello with one hand, its feet still: 1 the hand starts to rise, \
             2 high and tilted out, 3 high and tilted in, 4 coming down."
        }
        Strip::Row(Row::Jumping) => {
            "It faces me and hops for joy: 1 crouched on the ground, 2 rising, 3 at the top, a \
             quarter of its height above the ground, 4 falling, 5 landing. Draw 2, 3 and 4 higher \
             in the picture than 1 and 5."
        }
        Strip::Row(Row::Failed) => {
            "Something has gone wrong: 1 standing and startled, 2 dismayed, 3 drooping, 4 and 5 \
             slumped and miserable, 6 sighing, 7 and 8 straightening up, still sad."
        }
        Strip::Row(Row::Waiting) => {
            "It needs an answer from me: 1 looking straight at me, 2 lifting a hand, 3 and 4 the \
             hand up and the head tilted in a question, 5 lowering the hand, 6 hopeful."
        }
        Strip::Row(Row::Working) => {
            "It is hard at work in one place, typing on a tiny laptop with a look of \
             concentration. Its hands take turns from frame to frame, and it nods a little. Its \
             legs and the laptop stay still."
        }
        Strip::Row(Row::Review) => {
            "It has finished, and holds a small page: 1 and 2 reading it, 3 peering closer, 4 \
             nodding, 5 and 6 looking up at me, pleased."
        }
        Strip::GazeRight => {
            "It never looks toward the left of the picture. On a clock face around its head, as I \
             see it, the fly is at: 1 twelve (straight up), 2 nearly one, 3 half past one, 4 just \
             past two, 5 three (the picture's right), 6 nearly four, 7 half past four, 8 just \
             past five."
        }
        Strip::GazeLeft => {
            "It never looks toward the right of the picture. On a clock face around its head, as I \
             see it, the fly is at: 1 six (straight down), 2 nearly seven, 3 half past seven, 4 \
             just past eight, 5 nine (the picture's left), 6 nearly ten, 7 half past ten, 8 just \
             past eleven."
        }
    }
}
