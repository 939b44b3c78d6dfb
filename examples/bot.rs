//! A chat bot's command handler: strangers' text in, one safe message out.
//!
//! Run it with `cargo run --example bot`, or give it messages of your own:
//! `cargo run --example bot -- '!roll 2d20kh1+5 to hit'`.

use lambdice::{Engine, Error, Limits, OddsOptions, Style};

/// The most characters that a Discord message holds.
const MESSAGE_LENGTH: usize = 2_000;

struct Bot {
    engine: Engine,
}

impl Bot {
    fn new() -> Result<Bot, Error> {
        let mut engine = Engine::new();
        engine.load_game("dnd5e")?;
        engine.set_comments(true);
        engine.set_limits(Limits::default().with_dice(5_000).with_steps(1_000_000));
        Ok(Bot { engine })
    }

    /// The reply to a message, or `None` if it is not for us.
    fn handle(&mut self, message: &str) -> Option<String> {
        let reply = match message.split_once(' ')? {
            ("!roll", text) => self.roll(text),
            ("!average", text) => self.average(text),
            _ => return None,
        };
        Some(reply.unwrap_or_else(|error| quoted(&error)))
    }

    fn roll(&mut self, text: &str) -> Result<String, Error> {
        Ok(self.engine.roll(text)?.render_within(Style::Markdown, MESSAGE_LENGTH))
    }

    fn average(&mut self, text: &str) -> Result<String, Error> {
        let odds = self.engine.odds(text, &OddsOptions::default().with_steps(1_000_000))?;
        Ok(match odds.mean() {
            Some(mean) => format!("`{mean:.3}` on average"),
            None => "That roll does not give a number.".to_string(),
        })
    }
}

/// An error may repeat the user's text, so it goes in a code span that the text cannot close.
fn quoted(error: &Error) -> String {
    let text: String = error.to_string().chars().take(MESSAGE_LENGTH / 2).collect();
    format!("`{}`", text.replace('`', "'"))
}

fn main() -> Result<(), Error> {
    let mut messages: Vec<String> = std::env::args().skip(1).collect();
    if messages.is_empty() {
        messages.extend(
            [
                "!roll 2d20kh1+5 to hit",
                "!roll great_weapon(2d6)+4 [slashing] + 1d6 [**fire** @everyone]",
                "!average 4d6kh3",
                "!roll 9999d6",
                "!roll 2d6 +",
                "good game, all",
            ]
            .map(String::from),
        );
    }
    let mut bot = Bot::new()?;
    for message in messages {
        println!("> {message}");
        if let Some(reply) = bot.handle(&message) {
            println!("{reply}");
        }
    }
    Ok(())
}
