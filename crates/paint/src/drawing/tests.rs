use deskimp_core::activity::State;
use deskimp_core::activity::card::{Card, CardContent, CardRow, Tone};
use deskimp_core::model::geometry::scaled;

use super::*;
use crate::card;
use crate::theme::Theme;

fn text(text: &str) -> CardRow {
    CardRow::Text { text: text.into(), tone: Tone::Plain, depth: 0, mark: None }
}

fn working() -> CardContent {
    CardContent {
        state: State::Working,
        title: "Make the tests pass".into(),
        origin: "Codex · till".into(),
        elapsed: "9s".into(),
        rows: vec![text("Reading the till's tests"), text("Then the till")],
        ..CardContent::default()
    }
}

fn drawing(fonts: &mut Fonts, content: CardContent, scale: f64) -> Drawing {
    let size = Size::new(scaled(300, scale), scaled(120, scale));
    card::draw(fonts, &Card::Thread(content), size, scale, Theme::new(scale > 1.0))
}

#[test]
fn a_repainted_card_is_the_card_painted_afresh() {
    let changes: [fn(&mut CardContent); 11] = [
        |_| {},
        |card| card.elapsed = "10s".into(),
        |card| card.elapsed.clear(),
        |card| card.title = "修复 the tëst̀́̂s, مرحبا 🎉 ".repeat(9),
        |card| card.rows[0] = text("jjj ǺǺǺ ﷽"),
        |card| card.rows.reverse(),
        |card| card.rows.truncate(1),
        |card| card.rows[1] = CardRow::Progress { done: 2, total: 5, text: "Test".into() },
        |card| {
            card.rows[0] = CardRow::Code { text: "ls ".into(), tone: Tone::Plain, continues: true }
        },
        |card| card.is_hovered = true,
        |card| card.state = State::Waiting,
    ];
    let mut fonts = Fonts::load().unwrap();
    for scale in [1.0, 1.25, 2.0] {
        let cards = changes.map(|change| {
            let mut content = working();
            change(&mut content);
            let drawing = drawing(&mut fonts, content, scale);
            let sprite = drawing.paint(&mut fonts, None).unwrap();
            (drawing, sprite)
        });
        for (from, (old, old_sprite)) in cards.iter().enumerate() {
            for (to, (new, afresh)) in cards.iter().enumerate() {
                let repainted = new.paint(&mut fonts, Some((old, old_sprite)));
                assert_eq!(repainted.as_ref(), Some(afresh), "{from} to {to} at {scale}");
            }
        }
    }
}

#[test]
fn a_tick_and_a_new_row_repaint_under_a_tenth_of_a_card() {
    let mut fonts = Fonts::load().unwrap();
    let before = drawing(&mut fonts, working(), 1.0);
    let rows = vec![text("Running the tests"), text("Then the till")];
    let after = drawing(&mut fonts, CardContent { elapsed: "10s".into(), rows, ..working() }, 1.0);

    let repainted: usize = after.changes_since(&before).iter().map(|it| it.size().area()).sum();
    assert!((1..after.size.area() / 10).contains(&repainted), "{repainted}");
    let sprite = before.paint(&mut fonts, None).unwrap();
    assert!(after.patch(&mut fonts, &before, &sprite).is_some());
}
