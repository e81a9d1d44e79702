headline.edited: "{object} 在智能体写入后又被修改过"
headline.incomplete: "{object} 未能完全撤销"
headline.later_write: 另一个任务随后修改了 {object}
headline.refused: "{object} 当前的状态不允许撤销"
headline.undo_unknown: "{object} 的撤销是否已生效？"
headline.write_unknown: “{step}”是否已在 {system} 生效？
headline.no_grant: "{person} 无权撤销 {object}"
headline.system_denied: "{system} 不允许 Guard 撤销 {object}"
headline.rejected: "{object} 的撤销被拒绝"
headline.undelivered: "{object} 的撤销请求未能送达"
headline.not_confirmed: "{object} 的撤销被记为未生效"
headline.step_stopped: 任务 {task} 停在了“{step}”这一步
headline.irreversible: “{step}”无法自动撤回
headline.unproven: 智能体对 {object} 的改动无法核实
headline.needs_owner: 撤销 {object} 需要人工审核
headline.contradiction: "{object} 有了新情况，需要重新确认"
headline.idle: 任务 {task} 迟迟没有结束
headline.dead_letter: 来自 {system} 的一条消息无法处理
headline.unauthorized: 有人在没有权限的情况下要求撤销任务 {task} 的操作
headline.outage: "{system} 暂时不可用"
headline.unreadable: 任务 {object} 的记录无法读取
headline.partial: 任务 {task} 有部分步骤需要决定
headline.approval: "{agent} 请求批准 {operation}"
headline.held_failed: 任务 {task} 完成时，“{step}”没有成功
headline.uncontrolled: "{agent} 没有等待，自行执行了“{step}”"
headline.outage.closed: "{system} 曾一度不可用"
headline.approval.closed: "{agent} 曾请求批准 {operation}"
headline.partial.closed: 任务 {task} 曾有部分步骤需要决定
headline.edited.correction: "{object} 在更正之前又被修改了"
headline.incomplete.correction: "{object} 未能完全更正"
headline.refused.correction: "{object} 当时的状态不允许更正"
headline.undo_unknown.correction: "{object} 的更正是否已生效？"
headline.no_grant.correction: "{person} 已无权更正 {object}"
headline.system_denied.correction: "{system} 不允许 Guard 更正 {object}"
headline.rejected.correction: "{object} 的更正被拒绝"
headline.undelivered.correction: "{object} 的更正请求未能送达"
headline.not_confirmed.correction: "{object} 的更正被记为未生效"
headline.needs_owner.correction: 更正 {object} 需要重新审核
why.edited: 此时撤销可能会抹掉后来的修改，所以 Guard 没有改动这条记录。
why.incomplete: "{system} 接受了撤销请求，但之后的记录与预期不符。Guard 不会把它算作已撤销。智能体的改动可能一部分已消除，一部分仍然存在。"
why.later_write: 后来有另一个任务通过 Guard 写入了这条记录，尝试这次撤销时，那次改动尚未撤销。先撤销这一次可能会抹掉它，所以 Guard 当时没有改动这条记录。
why.refused: 只有当 {system} 中的记录满足特定条件时才能撤销，而现在条件已不满足。记录没有被改动。
why.undo_unknown: Guard 已发出撤销请求，但 {system} 一直没有明确答复。撤销可能已生效，也可能没有，Guard 不会猜测。请到该系统中核对。
why.write_unknown: "{system} 一直没有明确答复。这次改动可能已生效，也可能没有，Guard 不会猜测。请到该系统中核对。"
why.no_grant: "{person} 当时无权撤销 {system} 中的改动，因此记录没有被改动。"
why.system_denied: "{system} 拒绝了 Guard 所用的账号，记录没有被改动。可能需要管理员恢复其权限。"
why.rejected: 撤销请求已送达 {system}，但被拒绝。记录没有被改动。
why.undelivered: Guard 未能把撤销请求送达 {system}，现已停止重试。记录没有被改动。
why.not_confirmed: 撤销请求已发往 {system}，当时没有明确答复。后来有人（或系统本身）表示它没有生效，因此记为未生效。如果记录看起来并非如此，请先到系统中核对再做决定。
why.step_stopped: 这一步未能在 {system} 生效，接下来怎么做需要人工决定。
why.irreversible: 有些操作（例如已发出的消息）没有自动撤回的办法。如需补救，只能由人来做。
why.unproven: Guard 只撤销确有证据的改动，而这次没有足够的证据。请你亲自核对记录。
why.needs_owner: Guard 无法确定这次撤销是否安全，因此等待有人核对记录。
why.contradiction: 关于这次改动的最新信息与先前的结论不符，请重新确认。
why.idle: 直到超过期限，这个任务既没有完成，也没有人要求撤销。智能体可能中途停止了。
why.dead_letter: Guard 无法识别来自 {system} 的一条消息，已将其搁置。可能需要工程师查看。
why.unauthorized: 该请求已被拒绝，没有撤销任何内容。是否撤销任务所做的改动，需要人工决定。
why.outage: 发往 {system} 的请求失败了，或它要求稍后再试。Guard 已暂停发送，让请求先等待，而不是逐个失败。
why.unreadable: Guard 无法读取或处理某个任务已保存的记录，需要工程师查看。
why.partial: 能安全处理的部分 Guard 都已处理，其余需要人来决定。
why.approval: 这类改动须经 {team} 团队的成员批准后才会发送。目前还没有改动任何内容。
why.held_failed: 为了留有取消的余地，Guard 把这一步暂缓到智能体完成任务之时。轮到它时，却未能执行。
why.uncontrolled: Guard 本应暂缓这一步，等待批准或任务完成。据智能体上报，它已直接做了改动，Guard 只能记录下来。
why.outage.closed: 当时发往 {system} 的请求失败了，或它要求稍后再试，Guard 因此暂停了发送。
why.partial.closed: 能安全处理的部分 Guard 都已处理，其余交由人工决定。
why.approval.closed: 这类改动须经 {team} 团队的成员批准后才会发送。
why.held_failed.conflict: "{system} 中的记录已与这一步的预期不符。"
why.held_failed.denied: "{system} 或 Guard 没有允许这一步。"
why.held_failed.failed: 请求被拒绝，或未能送达 {system}。
why.parts: 附属数据（例如订单的明细行）属于这条记录，但与它的字段分开保存。撤销记录也可能影响它们，所以 Guard 会一并比对。
why.edited.correction: 这次更正针对的是审核人当时看到的记录，而记录在更正之前又被修改了，所以 Guard 没有改动它。
why.incomplete.correction: "{system} 接受了更正请求，但之后的记录与预期不符。Guard 不会把它算作已完成。"
why.refused.correction: "{system} 中的记录不满足这次更正的条件。记录没有被改动。"
why.undo_unknown.correction: Guard 已发出更正请求，但 {system} 一直没有明确答复。更正可能已生效，也可能没有，Guard 不会猜测。请到该系统中核对。
why.no_grant.correction: 轮到执行时，{person} 已没有做这次更正的权限，因此记录没有被改动。
why.system_denied.correction: "{system} 拒绝了 Guard 所用的账号，记录没有被改动。可能需要管理员恢复其权限。"
why.rejected.correction: 更正请求已送达 {system}，但被拒绝。记录没有被改动。
why.undelivered.correction: Guard 未能把更正请求送达 {system}，现已停止重试。记录没有被改动。
why.not_confirmed.correction: 更正请求已发往 {system}，当时没有明确答复。后来有人（或系统本身）表示它没有生效，因此记为未生效。如果记录看起来并非如此，请先到系统中核对再做决定。
why.needs_owner.correction: Guard 无法确定这次更正是否仍然安全，因此等待有人重新核对记录。
did.wrote: "{agent} 在 {step} 这一步写入了 {system} 中的 {object}。"
did.changed: "{agent} 在 {step} 这一步修改了 {system} 中的 {object}。"
did.acted: "{agent} 在 {system} 中执行了 {step} 这一步。"
did.reported: 据 {agent} 上报，它在 {step} 这一步写入了 {system} 中的 {object}。
did.tried: "{agent} 请求 {system} 执行 {step} 这一步。"
did.nothing: "{agent} 尝试在 {system} 中执行 {step} 这一步，但没有生效。"
did.asks: "{agent} 请求在 {system} 中执行 {step} 这一步。"
did.task: 在 {agent} 的任务 {task} 中，你能看到 {n} 个步骤。
did.undo_asked: 之后，{person} 要求撤销，理由是：
did.differs: "{system} 没有按请求保存这些字段：{fields}。"
did.asked: "{agent} 曾请求在 {system} 中执行 {step} 这一步。"
did.correction_asked: 在之前的一项待办中，{person} 要求用 {compensation} 更正这条记录，理由是：
since.changed: 有 {n} 个字段与智能体留下的值不同。
since.version_only: 记录被再次保存过，但下列字段的值没有变化。
since.same: Guard 没有发现记录有变化。
since.nothing_to_compare: 没有可供比较的旧值，以下是记录的现状。
since.erased: 这条记录的数据已从 Guard 中清除，因此无法再显示、比较或撤销这次写入。记录本身请到 {system} 中查看。
since.unread: Guard 未能读取 {system} 中的记录，可能是记录已不存在，或系统暂时不可用。
since.unreadable: 这里没有可供 Guard 读取的记录，因此无法判断。
since.outdated: 最近一次查询没有成功，这些值可能已过时。
since.undo_taken: Guard 已发出请求，随后核对了结果。
since.unrestored: 未能恢复：{fields}。
since.new_object: 记录已重新创建，但编号变成了 {new}。原先引用旧编号的地方不会指向它。
since.parts: 记录有 {n} 项附属数据与智能体留下的不同：{parts}。
since.closed: 下表是本事项处理之前 Guard 最后一次读到的记录，此后可能又有变化。
tolerance.rule: 并非所有后来的变化都会阻止这次撤销，给出的理由是：{why}
tolerance.passed: 单是这些变化不会阻止撤销：{fields}。
tolerance.outside: 这些变化不在允许的范围内，因此会阻止撤销：{fields}。
tolerance.written: 这些是智能体写入的字段，一旦变化就会阻止撤销：{fields}。
tolerance.other_cause: 记录目前没有超出允许范围的变化。当时撤销为何停下，请查看“回执与发送记录”中的 Guard 日志。
