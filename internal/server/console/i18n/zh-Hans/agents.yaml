agents.lead: 查看智能体做了什么，必要时停用它，并撤销它的写入。
agents.search: 智能体的完整编号
agents.open: 打开
agents.unknown: 在你有权查看的智能体中没有这个编号。请输入完整编号，并注意大小写。
agents.writes: 近期写入 {n} 次
agents.none: 没有可显示的智能体
agents.none.help: 智能体向你有权查看的系统写入后，就会出现在这里。
agents.recent: “近期”指 Guard 最近的 {count} 次写入。其他智能体请按编号打开。
agent.title: 智能体 {agent}
agent.suspended: 已停用
agent.last_write: 最近写入
agent.activity: 它的写入（从新到旧）
agent.no_writes: 没有你有权查看的写入。
agent.unreadable: 有 {n} 个任务 Guard 无法读取，其中的写入没有列出。
agent.stop: 停用
agent.stop.help: 它目前未被停用。停用会立即收回它的全部权限，已写入的内容保持不变。
agent.is_suspended: 它已被停用
agent.is_suspended.help: 解除停用之前，Guard 会拒绝它的请求。
agent.by_limit: 因超出限额而停用
agent.admins_only: 只有管理员可以停用智能体或解除停用，请联系“{group}”组的成员。
agent.no_admins: 只有管理员可以停用智能体或解除停用，而这个 Guard 没有设置管理员组，请联系运维人员。
agent.not_yourself: 这是你本人，只有其他管理员才能停用你。
agent.reads_reason: 管理员和这个智能体都能看到理由。
agent.suspend: 停用智能体
agent.lift: 解除停用
done.suspend: 已停用该智能体。
done.lift: 已解除停用。
agent.undo: 撤销它的写入
agent.undo.help: 请选择写入发生的时段，确认前会先看到预览。
agent.undo.forbidden: 这需要处理待办和撤销两项权限，可请管理员开通。
agent.batches: 已发起的撤销
agent.limits: 限额
agent.no_limits: 没有可显示的限额。
agent.limits.groups: 组的限额以它最近一次写入时所在的组为准。
agent.limits.unseen: 涉及你无权查看的写入的限额不会显示。
limit.writes: 已写入 {used} 次，上限 {max} 次
limit.sum: "{sum} 合计 {used}，上限 {max}"
limit.per: （最近 {period}）
limit.per.m: （最近 {n} 分钟）
limit.per.h: （最近 {n} 小时）
limit.per.d: （最近 {n} 天）
limit.grant: 授权
limit.refuse: 超出限额的写入会被拒绝。
limit.suspend: 超出限额的写入会被拒绝，智能体也会被停用。

window.15m: 最近 15 分钟
window.1h: 最近 1 小时
window.24h: 最近 24 小时
window.7d: 最近 7 天
window.start: 开始时间
window.end: 结束时间
window.end.hint: 留空表示到现在
window.zone: 以上时间按 {zone} 时区计。
window.preview: 预览
window.span: 写入时段
field_error.time: 请输入这个时区中存在的日期和时间。
field_error.starts_late: 开始时间必须早于现在，也必须早于结束时间。

incident.title: 撤销 {agent} 的写入
incident.lead: 这只是预览，确认之前不会有任何改动。
incident.suspended: 该智能体已停用，Guard 不再接受它的新写入。
incident.not_suspended: 该智能体未被停用，撤销期间和之后都可能继续写入。
incident.suspend_first: 先去停用
incident.wrote_since: 它在这个时段结束之后还有写入。
incident.again: 重新预览
incident.running: 正在读取记录
incident.progress: 已预览 {total} 个任务中的 {done} 个。离开此页面后仍会继续。
incident.stale: 没有撤销任何内容。请在新的预览完成后核对，并再次确认。
incident.failed: 预览失败
incident.by_record: 按记录列出的写入
incident.no_writes: 这个时段内没有你有权查看的写入。
incident.only_readable: 这里只列出并统计你有权查看的写入。
incident.no_record: 无对应记录
incident.elsewhere: 这条记录另有 {n} 次写入在其他页。
incident.later_steps: 所在任务还有后续步骤，不在这次撤销的范围内。
incident.asked_by: "{person} 此前已发起这项撤销，它一直在等待。"
incident.effects: 确认之后
incident.nothing: 这里没有你可以撤销的内容
incident.four_eyes: 撤销由你发起，因此须由其他同事来决定。
incident.unfinished: 有 {n} 个任务的后续步骤不在这次撤销的范围内。这些步骤不会交给任何人处理，之前的写入会一直等到有人撤销它们为止，期间这些任务不能再写入。请扩大时段，或撤销整个任务：
incident.released: 以下任务中正在等待这些写入的撤销也会继续：
incident.releases_unseen: 还会触发这里没有显示的等待中的撤销，或放弃暂缓的写入。
incident.unreadable: 有 {n} 个任务 Guard 无法读取，其中的写入不计入统计，也不会撤销：
incident.confirm: 确认撤销
incident.other_window: 选择其他时段
prospect.undone: 将撤销 {n} 次写入（除非记录在此之前被修改）。
prospect.dropped: 有 {n} 次暂缓的写入会被放弃，不再发送。
prospect.uncertain: 有 {n} 次写入暂时无法判断，只有在安全时才会撤销。
prospect.for_person: 有 {n} 次写入继续生效，等待人工决定。
prospect.waits: 有 {n} 次写入暂不撤销，要等其他写入先处理完。
prospect.denied: 有 {n} 次写入你无权撤销，将保持不变。
prospect.with_person: 有 {n} 次写入已在等待人工决定。
prospect.nothing: 有 {n} 次写入已了结或未发生，无需处理。

account.title: "{agent} 的写入撤销情况"
account.by: 发起人
account.export: 下载 CSV
account.running: Guard 仍在处理
account.progress: 共 {total} 次写入，已处理 {handled} 次。离开本页不影响处理。
account.left: Guard 能做的已经做完，其余需要人工处理
account.undone: 所有写入都已撤销
account.settled: 没有需要处理的事了
account.abridged: 在你能看到的范围内，没有需要处理的事了
account.abridged.help: 有些写入你无权查看或已不再保存，因此没有列出，也不计入统计。
account.unconfirmed: 已撤销的写入中有 {n} 次，系统接受了撤销，但 Guard 未能核实结果。
account.count.undone: 已撤销
account.count.left: 留待人工
account.count.working: 处理中
account.count.otherwise: 已另行处理或未执行
account.for_people: 留待人工处理的写入
account.together: 一并处理 {n} 项待办
account.together.one: 处理这项待办
account.together.first: 一并处理前 {count} 项（共 {total} 项）
account.barred: 其中有 {n} 项待办你不能自行决定。
account.own_request: 发起撤销的人须把决定交给同事，同事可在该智能体的页面找到本页。
account.open: 打开待办
account.open_task: 打开任务
account.skipped: Guard 未能读取这个任务，其中的写入可能仍然生效，且不计入统计。
account.more_left: 还有 {n} 次，相关记录排在下方列表的最前面
account.why.later_steps: 尚未撤销。它在等待所在任务的后续步骤，但没有人发起撤销那个步骤。请到任务页面撤销该步骤，或撤回这项撤销。
account.why.paused: 尚未撤销，要等另一次写入先处理完。
account.why.no_undo: 未撤销，目前也没有进行中的撤销。
account.paused: 撤销已暂停
account.progress.paused: 已处理 {total} 次写入中的 {handled} 次。
account.stopped: 撤销已停止，其余的需要人工处理。
account.stopped.help: 如需撤销其余写入，请在智能体页面重新预览这个时段。
account.stopping: 撤销已停止，只会完成已经开始的部分。
account.control.help: 暂停或停止后不再发起新的撤销。已经开始的会继续进行，已撤销的不会恢复。
account.pause: 暂停
account.resume: 继续
account.stop: 彻底停止
account.count.paused: 尚待处理
account.why.stopped: 未撤销。撤销在轮到它之前已被停止。
prospect.refused: 有 {n} 次写入保持不变，因为时间范围只覆盖了尚未结束的流程的一部分。
