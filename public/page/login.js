// There is no login left to end, so a sign-out that never finished must not end the next one.
localStorage.removeItem("frontdesk signing out");
