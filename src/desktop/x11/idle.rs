//! Alarms on the server's idle time, which ring when the user leaves and when they return.

use anyhow::Context;
use x11rb::connection::Connection;
use x11rb::protocol::sync::{
    AlarmNotifyEvent, ConnectionExt as _, CreateAlarmAux, Int64, TESTTYPE, VALUETYPE,
};

use super::display::X11Display;
use crate::desktop::presence::away_after;

/// Sets the alarms, and returns whether the user is idle already.
pub fn set_alarms(X11Display { connection, .. }: &X11Display) -> anyhow::Result<bool> {
    connection.sync_initialize(3, 1)?.reply()?;
    let counters = connection.sync_list_system_counters()?.reply()?.counters;
    let idle_time = counters.iter().find(|counter| counter.name == b"IDLETIME");
    let counter = idle_time.context("the server has no idle time")?.counter;
    let limit = away_after().as_millis() as u32;
    // The two values differ, so that an event's value tells which alarm has rung.
    for (test, millis) in
        [(TESTTYPE::POSITIVE_TRANSITION, limit), (TESTTYPE::NEGATIVE_TRANSITION, limit - 1)]
    {
        let alarm = CreateAlarmAux::new()
            .counter(counter)
            .value_type(VALUETYPE::ABSOLUTE)
            .value(Int64 { hi: 0, lo: millis })
            .test_type(test)
            .delta(Int64 { hi: 0, lo: 0 })
            .events(1);
        connection.sync_create_alarm(connection.generate_id()?, &alarm)?.check()?;
    }
    let idle = connection.sync_query_counter(counter)?.reply()?.counter_value;
    Ok(idle.hi > 0 || idle.lo >= limit)
}

/// Whether this alarm says that the user has left, and not that they have returned.
pub fn means_idle(alarm: &AlarmNotifyEvent) -> bool {
    u128::from(alarm.alarm_value.lo) == away_after().as_millis()
}
