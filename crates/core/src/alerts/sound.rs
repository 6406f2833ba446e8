//! The three sounds, which are synthesised: a few soft notes, like those of a kalimba.

use std::f32::consts::{PI, TAU};

use crate::activity::State;

/// Samples a second. There is one channel.
pub const SAMPLE_RATE: u32 = 48_000;
/// The loudest sample, as a share of full scale. That is -13 dB.
const PEAK: f32 = 0.22;
/// Seconds of silence first, since an output that was asleep drops the start.
const LEAD_IN: f32 = 0.06;
/// The seconds that a note takes to rise, that it lasts, and that it takes to fade at its end.
const ATTACK: f32 = 0.012;
const NOTE_LENGTH: f32 = 0.55;
const RELEASE: f32 = 0.2;
/// Each partial of a note: its multiple of the pitch, its level, and the seconds in which that
/// falls to 1/e.
const PARTIALS: [(f32, f32, f32); 3] = [(1.0, 1.0, 0.15), (2.0, 0.25, 0.09), (3.0, 0.07, 0.05)];

/// One of the sounds, named for the state that it announces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sound {
    Waiting,
    Failed,
    Review,
}

impl Sound {
    /// The most important first.
    pub const ALL: [Self; 3] = [Self::Waiting, Self::Failed, Self::Review];

    pub fn state(self) -> State {
        match self {
            Self::Waiting => State::Waiting,
            Self::Failed => State::Failed,
            Self::Review => State::Review,
        }
    }

    pub fn name(self) -> &'static str {
        self.state().name()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|sound| sound.state().is_called(name.trim()))
    }

    /// Each note's start in seconds, pitch in hertz, and level.
    fn notes(self) -> &'static [(f32, f32, f32)] {
        match self {
            // A rising fourth, like a question.
            Self::Waiting => &[(0.0, 659.26, 0.8), (0.14, 880.0, 1.0)],
            // A low, falling third.
            Self::Failed => &[(0.0, 440.0, 1.0), (0.19, 349.23, 1.0)],
            // A quick major chord.
            Self::Review => &[(0.0, 523.25, 0.8), (0.075, 659.26, 0.8), (0.15, 783.99, 0.9)],
        }
    }

    pub fn samples(self) -> Vec<i16> {
        let (notes, rate) = (self.notes(), SAMPLE_RATE as f32);
        let length = LEAD_IN + notes.iter().map(|note| note.0).fold(0.0, f32::max) + NOTE_LENGTH;
        let at = |index: u32| -> f32 {
            let time = index as f32 / rate - LEAD_IN;
            notes.iter().map(|&(start, pitch, level)| level * note(pitch, time - start)).sum()
        };
        let wave: Vec<f32> = (0..=(length * rate) as u32).map(at).collect();
        let loudest = wave.iter().fold(0.0, |most, sample| sample.abs().max(most));
        let gain = PEAK * f32::from(i16::MAX) / loudest;
        wave.iter().map(|sample| (sample * gain).round() as i16).collect()
    }

    /// The samples as little-endian bytes.
    pub fn pcm(self) -> Vec<u8> {
        self.samples().into_iter().flat_map(i16::to_le_bytes).collect()
    }

    /// The sound as a WAV file.
    pub fn wav(self) -> Vec<u8> {
        let pcm = self.pcm();
        let size = pcm.len() as u32;
        let parts: [&[u8]; 11] = [
            b"RIFF",
            &(36 + size).to_le_bytes(),
            b"WAVEfmt ",
            &16u32.to_le_bytes(),
            // PCM, in one channel.
            &[1, 0, 1, 0],
            &SAMPLE_RATE.to_le_bytes(),
            &(2 * SAMPLE_RATE).to_le_bytes(),
            // A sample has 2 bytes, and 16 bits.
            &[2, 0, 16, 0],
            b"data",
            &size.to_le_bytes(),
            &pcm,
        ];
        parts.concat()
    }
}

/// The value of one note, `time` seconds after it starts.
fn note(pitch: f32, time: f32) -> f32 {
    let ramp = |share: f32| (1.0 - (PI * share.clamp(0.0, 1.0)).cos()) / 2.0;
    let envelope = ramp(time / ATTACK) * ramp((NOTE_LENGTH - time) / RELEASE);
    let partial = |&(multiple, level, decay): &(f32, f32, f32)| {
        level * (-time.max(0.0) / decay).exp() * (TAU * pitch * multiple * time).sin()
    };
    envelope * PARTIALS.iter().map(partial).sum::<f32>()
}
