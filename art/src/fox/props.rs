//! Things from the wood, painted as flatly as the fox.

use super::palette::{BERRY, IVORY, LEAF, MOSS, MUSTARD, OCHRE, RAIN, SLATE, SLOE, UMBER, WINE};
use crate::pipeline::canvas::{Drawing, HexColour};
use crate::pipeline::rig::Bone;
use crate::pipeline::shape::Shape;

const HEAPS: &str = "M14,202 C28,196 36,176 66,174 C92,172 100,188 120,190 \
    C134,191 146,189 158,189 C168,180 180,188 186,202 Z";
const HEAP_SHADE: &str = "M70,202 C90,198 92,186 84,172 L190,172 V202 Z";
const PEBBLES: &str = "M40,194 L45,193 M54,185 L59,184 M62,195 L68,195 M73,185 L76,186";
const GRASS: &str = "M20,200 Q18,188 9,182 M23,200 Q23,186 19,175 M26,200 Q28,190 32,184";
const CLOD: &str = "M-6,-1 Q-6,-5 -1,-5.5 Q7,-6 6.5,0 Q5,5 0,4.4 Q-6,5 -6,-1 Z M9,4 h3 v3 h-2.4 Z";

const BUBBLE: &str = "M0,-25 C15,-26 24,-15 24,-1 C24,13 15,23 2,24 C-2,30 -8,34 -15,35 \
    C-12,31 -11,26 -11,21 C-19,17 -24,9 -24,-1 C-24,-14 -14,-24 0,-25 Z";
const QUESTION: &str = "M-8,-8 C-8,-18 9,-18 9,-8 C9,-2 0,-2 0,5";

const BEECH: &str = "M0,8 C16,4 28,18 27,36 C26,54 12,64 0,76 \
    C-12,64 -26,54 -27,36 C-28,18 -16,4 0,8 Z";
const HALF_OAK: &str = "M0,-32 C8,-32 11,-25 9,-19 C18,-26 27,-15 16,-6 C28,-9 29,6 15,10 \
    C22,15 12,23 2,21 L2,29 L0,29";
const CLOUD: &str = "M-30,12 C-42,12 -42,-5 -29,-5 C-29,-17 -14,-20 -8,-13 C-2,-26 20,-23 21,-8 \
    C38,-12 42,12 28,12 Z";
const DROP: &str = "M0,-6 C2,-2 4,0 4,2.4 C4,7.4 -4,7.4 -4,2.4 C-4,0 -2,-2 0,-6 Z";
const LEAFLET: &str = "M0,-9 C6,-4 6,4 0,8 C-6,4 -6,-4 0,-9 Z";
const TWINKLE: &str = "M0,-11 Q1.4,-1.4 8,0 Q1.4,1.4 0,11 Q-1.4,1.4 -8,0 Q-1.4,-1.4 0,-11 Z";

/// The spoil heap and the lip of the hole, in the cell.
pub fn earth(canvas: &mut Drawing) {
    let cell = Bone::default();
    canvas.fill(&cell.path(GRASS).brush(&[3.6, 3.0, 0.6]), LEAF);
    let heaps = cell.path(HEAPS);
    canvas.fill(&heaps, OCHRE);
    canvas.inside(&heaps, |canvas| canvas.fill(&cell.path(HEAP_SHADE), UMBER));
    canvas.fill(&cell.path(PEBBLES).brush(&[2.6]), UMBER);
}

pub fn clod(canvas: &mut Drawing, bone: Bone, paint: HexColour) {
    canvas.fill(&bone.path(CLOD), paint);
}

pub fn question(canvas: &mut Drawing, bone: Bone) {
    canvas.fill(&bone.path(BUBBLE), MUSTARD);
    canvas.fill(&bone.path(QUESTION).brush(&[5.0, 6.6, 4.6]), SLOE);
    canvas.fill(&bone.ellipse(0.0, 14.0, 3.6, 3.6), SLOE);
}

/// It hangs from the end of its stalk.
pub fn ticked_leaf(canvas: &mut Drawing, bone: Bone) {
    canvas.fill(&bone.path("M-2,-4 Q0,2 0,12").brush(&[2.6, 4.0]), MOSS);
    let leaf = bone.path(BEECH);
    canvas.fill(&leaf, LEAF);
    canvas.inside(&leaf, |canvas| canvas.fill(&bone.path("M0,0 H40 V80 H0 Z"), MOSS));
    canvas.fill(&bone.path("M-13,33 L-7,46 M-7,46 L15,30").brush(&[7.0]), IVORY);
}

pub fn crossed_leaf(canvas: &mut Drawing, bone: Bone) {
    canvas.fill(&bone.place(&Shape::path(HALF_OAK).symmetric()), BERRY);
    canvas.fill(&bone.path(HALF_OAK), WINE);
    canvas.fill(&bone.path("M-8,-10 L8,6 M8,-10 L-8,6").brush(&[6.2]), IVORY);
}

pub fn cloud(canvas: &mut Drawing, bone: Bone) {
    canvas.fill(&bone.path(CLOUD), SLATE);
    let hatching = bone.path("M-26,5 H-10 M-3,5 H6 M-2,-8 Q4,-15 12,-10");
    canvas.fill(&hatching.brush(&[0.8, 2.4, 0.8]), RAIN);
}

pub fn droplet(canvas: &mut Drawing, bone: Bone) {
    canvas.fill(&bone.path(DROP), RAIN);
}

pub fn leaflet(canvas: &mut Drawing, bone: Bone, paint: HexColour) {
    canvas.fill(&bone.path(LEAFLET), paint);
}

pub fn twinkle(canvas: &mut Drawing, bone: Bone) {
    canvas.fill(&bone.path(TWINKLE), MUSTARD);
}
