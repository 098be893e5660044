//! A call in doubt does not run, and a sound reply raises no alarm.

mod accounts;
mod damage;
mod homes;
mod lost;
mod names;
mod restarts;
mod rules;
mod sound;
mod support;
mod withdrawn;
